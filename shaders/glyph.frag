uniform sampler2D atlas;

in vec2 uv; // in the atlas's texels
in vec3 colour;
out vec4 fragment;

void main() {
    fragment = vec4(colour, texelFetch(atlas, ivec2(uv), 0).r);
}
