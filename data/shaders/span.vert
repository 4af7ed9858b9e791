// One instance is one span of widgets/geometry.h. Its #version line is added when it is loaded.
uniform vec2 size;

layout(location = 0) in float x;
layout(location = 1) in vec4 top;
layout(location = 2) in vec4 bottom;

flat out vec4 strip_top;
flat out vec4 strip_bottom;
out vec2 position;

void main()
{
    float first = floor(min(min(top.x, top.y), min(top.z, top.w)));
    float end = ceil(max(max(bottom.x, bottom.y), max(bottom.z, bottom.w)));
    position = vec2(x + float(gl_VertexID & 1), gl_VertexID < 2 ? first : end);
    strip_top = top;
    strip_bottom = bottom;
    gl_Position = vec4((position / size * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
