// Rounds off a corner, by painting what lies outside a quarter circle.

in vec2 uv; // from the circle's centre, in radii
in vec3 colour;
out vec4 fragment;

void main() {
    float pixels_outside = (length(uv) - 1.0) / fwidth(uv.x);
    fragment = vec4(colour, clamp(pixels_outside + 0.5, 0.0, 1.0));
}
