<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>io.millrace</groupId>
  <artifactId>millrace-images</artifactId>
  <version>0.1.0</version>
  <description>Puts one built application into an OCI image. `make images` runs it for each.</description>

  <properties>
    <jib.disableUpdateChecks>true</jib.disableUpdateChecks>
    <app>${project.basedir}/../${application}/target/quarkus-app</app>
  </properties>

  <build>
    <plugins>
      <plugin>
        <groupId>com.google.cloud.tools</groupId>
        <artifactId>jib-maven-plugin</artifactId>
        <version>3.5.2</version>
        <configuration>
          <to><image>${registry}/${application}:${project.version}</image></to>
          <container>
            <user>1000:1000</user>
            <workingDirectory>/tmp</workingDirectory>
            <format>OCI</format>
            <environment><MALLOC_ARENA_MAX>2</MALLOC_ARENA_MAX></environment>
            <entrypoint>
              <arg>java</arg>
              <arg>@/app/config/jvm.options</arg>
              <arg>@/app/config/service.options</arg>
            </entrypoint>
            <!-- Apart from the entry point, so that options given before them override its own. -->
            <args>
              <arg>-jar</arg>
              <arg>/app/quarkus-run.jar</arg>
            </args>
          </container>
          <!-- One layer each, with what changes least first. -->
          <extraDirectories>
            <paths>
              <path><from>${app}</from><into>/app</into><includes>lib/**</includes><excludes>**/io.millrace.*</excludes></path>
              <path><from>${app}/lib/main</from><into>/app/lib/main</into><includes>io.millrace.*</includes></path>
              <path><from>${app}</from><into>/app</into><excludes>lib/**</excludes></path>
              <path><from>../config</from><into>/app/config</into><includes>*.options</includes></path>
            </paths>
          </extraDirectories>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>cli</id>
      <activation>
        <property><name>application</name><value>cli</value></property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>com.google.cloud.tools</groupId>
            <artifactId>jib-maven-plugin</artifactId>
            <configuration>
              <container>
                <entrypoint combine.self="override">
                  <arg>java</arg>
                  <arg>@/app/config/jvm.options</arg>
                  <arg>-XX:MaxRAMPercentage=60</arg>
                  <arg>-XX:+ExitOnOutOfMemoryError</arg>
                  <arg>-Djava.util.logging.manager=org.jboss.logmanager.LogManager</arg>
                  <arg>-jar</arg>
                  <arg>/app/millrace-runner.jar</arg>
                </entrypoint>
                <args combine.self="override"><arg>--help</arg></args>
              </container>
              <extraDirectories combine.self="override">
                <paths>
                  <path><from>../cli/target/lib</from><into>/app/lib</into><excludes>io.millrace.*</excludes></path>
                  <path><from>../cli/target</from><into>/app</into><includes>millrace-runner.jar,lib/io.millrace.*</includes></path>
                  <path><from>../config</from><into>/app/config</into><includes>jvm.options</includes></path>
                </paths>
              </extraDirectories>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
