// Hard edges on purpose: smoothing would hide tears and judder.

in vec3 colour;
out vec4 fragment;

void main() {
    fragment = vec4(colour, 1.0);
}
