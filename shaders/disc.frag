in vec2 uv; // -1 to 1 across the disc
flat in vec3 colour;
out vec4 fragment;

void main() {
    float pixels_inside = (1.0 - length(uv)) / fwidth(uv.x);
    fragment = vec4(colour, clamp(pixels_inside, 0.0, 1.0));
}
