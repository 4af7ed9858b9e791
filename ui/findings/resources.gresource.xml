<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/kymo/Kymo/findings">
    <file>finding_row.ui</file>
    <file>findings_view.ui</file>
  </gresource>
</gresources>
