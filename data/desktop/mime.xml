<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-ms-etl">
    <comment>Performance trace</comment>
    <acronym>ETL</acronym>
    <expanded-acronym>Event Trace Log</expanded-acronym>
    <icon name="org.kymo.Kymo"/>
    <glob pattern="*.etl"/>
  </mime-type>
  <mime-type type="application/x-ms-etl+zip">
    <comment>Zipped performance trace</comment>
    <sub-class-of type="application/zip"/>
    <icon name="org.kymo.Kymo"/>
    <glob pattern="*.etl.zip"/>
  </mime-type>
</mime-info>
