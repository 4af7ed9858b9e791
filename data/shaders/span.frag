// The same sums as widgets/geometry_software.c. Its #version line is added when it is loaded.
uniform vec4 color;
uniform uvec2 hatch;
uniform float hatch_alpha;
uniform int scale;

flat in vec4 strip_top;
flat in vec4 strip_bottom;
in vec2 position;

out vec4 result;

void main()
{
    float y = floor(position.y);
    float coverage = dot(max(min(strip_bottom, y + 1.0) - max(strip_top, y), 0.0), vec4(0.25));

    ivec2 tile = (ivec2(position) / scale) & 7;
    uint rows = tile.y < 4 ? hatch.x : hatch.y;
    bool hatched = ((rows >> uint((tile.y & 3) * 8 + tile.x)) & 1u) != 0u;
    result = vec4(color.rgb, 1.0) * (hatched ? hatch_alpha : color.a) * coverage;
}
