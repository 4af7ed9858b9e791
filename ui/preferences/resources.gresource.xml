<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/kymo/Kymo/preferences">
    <file>dialog.ui</file>
  </gresource>
</gresources>
