// The program puts the #version line in front, for OpenGL 3.3 or OpenGL ES 3.0.

layout(location = 0) in vec2 pixel;
layout(location = 1) in vec2 corner_uv;
layout(location = 2) in vec3 corner_colour;

uniform vec2 viewport;

out vec2 uv;
out vec3 colour;

void main() {
    // Pixels count from the top left, as a monitor scans them.
    gl_Position = vec4((pixel / viewport * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
    uv = corner_uv;
    colour = corner_colour;
}
