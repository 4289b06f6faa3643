<?xml version="1.0" encoding="UTF-8"?>
<!-- Resolves three releases of cTAKES. `mvn validate` writes each one's jars to MODULE/target/classpath. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>cas-annotators</groupId>
  <artifactId>interop</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <modules>
    <module>ctakes4</module>
    <module>ctakes5</module>
    <module>ctakes6</module>
  </modules>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.6.1</version>
        <executions>
          <execution>
            <phase>validate</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/classpath</outputFile>
              <regenerateFile>true</regenerateFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
