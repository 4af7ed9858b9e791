<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/kymo/Kymo/analyzer">
    <file>calls_view.ui</file>
    <file>compare/page.ui</file>
    <file>compare/side.ui</file>
    <file>editor.ui</file>
    <file>guide.ui</file>
    <file>menus.ui</file>
    <file>panel.ui</file>
    <file>tab.ui</file>
    <file>window.ui</file>
  </gresource>
</gresources>
