<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.kymo.Kymo</id>
  <name>Kymo</name>
  <summary>Watch, record and analyze where the time goes</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <developer_name>The Kymo authors</developer_name>
  <description>
    <p>
      Kymo is a live performance monitor, recorder and trace analyzer. Drag over a spike that has
      scrolled by, and it shows the thread, the function and what it blocked.
    </p>
    <ul>
      <li>Watch every core, process and thread, with no password</li>
      <li>Record the whole machine, with stacks and the names of their functions</li>
      <li>Explore processors, waits, disks, files, the network and memory on one timeline</li>
      <li>Open the traces and counter logs of Windows</li>
    </ul>
  </description>
  <launchable type="desktop-id">org.kymo.Kymo.desktop</launchable>
  <provides>
    <binary>kymo-gui</binary>
    <mediatype>application/x-ms-etl</mediatype>
    <mediatype>application/x-ms-etl+zip</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
