<?xml version="1.0" encoding="UTF-8"?>
<!-- The XMI reader and the writers of cTAKES 6.0.0, on UIMA 3. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>cas-annotators</groupId>
    <artifactId>interop</artifactId>
    <version>1</version>
  </parent>
  <artifactId>ctakes6</artifactId>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>org.apache.ctakes</groupId>
      <artifactId>ctakes-core</artifactId>
      <version>6.0.0</version>
    </dependency>
  </dependencies>
</project>
