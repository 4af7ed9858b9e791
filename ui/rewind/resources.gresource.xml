<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/kymo/Kymo">
    <file>flame_pane.ui</file>
    <file>rewind_bar.ui</file>
    <file>stretch_view.ui</file>
  </gresource>
</gresources>
