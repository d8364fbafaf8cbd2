<?xml version="1.0"?>
<subcollections>
  <subcollection>
    <name>setup</name>
    <id>setup</id>
    <whitelist>/setup/</whitelist>
  </subcollection>
</subcollections>
