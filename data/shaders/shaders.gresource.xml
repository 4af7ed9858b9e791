<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/kymo/shaders">
    <file>span.frag</file>
    <file>span.vert</file>
  </gresource>
</gresources>
