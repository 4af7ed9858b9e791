<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/kymo/Kymo">
    <file>banner.ui</file>
    <file>export_window.ui</file>
    <file>live_window.ui</file>
    <file>overview_page.ui</file>
    <file>record_button.ui</file>
    <file>rename_button.ui</file>
    <file>style.css</file>
    <file>symbol_paths_dialog.ui</file>
    <file>system_window.ui</file>
    <file>text_list.ui</file>
    <file>traces_page.ui</file>
    <file alias="icons/scalable/apps/org.kymo.Kymo.svg">icons/org.kymo.Kymo.svg</file>
    <file alias="icons/48x48/apps/kymo-window.png">icons/window-48.png</file>
    <file alias="icons/96x96/apps/kymo-window.png">icons/window-96.png</file>
  </gresource>
</gresources>
