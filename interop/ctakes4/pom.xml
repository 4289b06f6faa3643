<?xml version="1.0" encoding="UTF-8"?>
<!-- The coreference module with its models. 4.0.0.1 is the last release of it that resolves. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>cas-annotators</groupId>
    <artifactId>interop</artifactId>
    <version>1</version>
  </parent>
  <artifactId>ctakes4</artifactId>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>org.apache.ctakes</groupId>
      <artifactId>ctakes-coreference</artifactId>
      <version>4.0.0.1</version>
      <exclusions>
        <!-- The stock dictionaries, which need a UMLS licence. -->
        <exclusion>
          <groupId>net.sourceforge.ctakesresources</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
