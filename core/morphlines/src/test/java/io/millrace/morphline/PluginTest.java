package io.millrace.morphline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Builds the manual's example, as the manual does. */
class PluginTest {
  private static final Path EXAMPLE =
      Path.of(System.getProperty("millrace-checkout"), "examples/morphlines/html-dropper");
  private static final String CLOB = "{ readClob { charset : UTF-8 } }\n";
  private static URLClassLoader plugin;
  private static MorphlineOptions options;

  @BeforeAll
  static void buildJar(@TempDir Path folder) throws IOException {
    String classes = folder.resolve("classes").toString();
    Path jar = folder.resolve("html-dropper.jar");
    tool(
        "javac",
        "-proc:none",
        "-cp",
        System.getProperty("java.class.path"),
        "-d",
        classes,
        EXAMPLE.resolve("HtmlDropperBuilder.java").toString());
    Files.writeString(Path.of(classes, "words"), "WORD [a-z]+");
    tool("jar", "cf", jar.toString(), "-C", classes, ".");
    plugin = new URLClassLoader(new URL[] {jar.toUri().toURL()}, PluginTest.class.getClassLoader());
    options = MorphlineOptions.trusted().withPlugins(List.of(plugin));
  }

  @AfterAll
  static void closeJar() throws IOException {
    plugin.close();
  }

  @Test
  void runsTheWalkThrough() throws IOException {
    Morphline morphline = Morphline.compile(EXAMPLE.resolve("morphline.conf"), options);

    assertThat(Run.of(morphline, Files.readAllBytes(EXAMPLE.resolve("notes.txt"))).records)
        .containsExactly("{id=[1], note=[The wheel turns]}", "{id=[2], note=[Level < 3, falling]}");
    assertThat(morphline.accesses())
        .containsExactly(new Access(Access.Kind.PLUGIN, "com.example.html.HtmlDropperBuilder"));
  }

  @Test
  void findsACommandByItsClass() {
    Morphline morphline =
        Run.compile(
            CLOB + "{ \"com/example/html/HtmlDropperBuilder\" { field : message } }", options);

    assertThat(Run.of(morphline, "<i>a</i>").records).containsExactly("{message=[a]}");
  }

  @Test
  void checksItsParameters() {
    assertThatThrownBy(() -> Run.compile("{ htmlDropper { field : a, feld : b } }", options))
        .hasMessage("test.conf:2: htmlDropper: unknown parameter `feld`; the nearest is `field`");
  }

  @Test
  void codeAndDictionariesSeeThePlugin() {
    Morphline morphline =
        Run.compile(
            CLOB
                + """
        { grok { dictionaryResources : [words], expressions { message : "%{WORD:word}" } } }
        { java { code : \"""
          Runnable anonymous = new Runnable() {
            public void run() {
              record.put("names", new com.example.html.HtmlDropperBuilder().getNames());
            }
          };
          anonymous.run();
          return child.process(record);\""" } }""",
            options);

    assertThat(Run.of(morphline, "rye").records)
        .containsExactly("{message=[rye], names=[[htmlDropper]], word=[rye]}");
  }

  private static void tool(String name, String... arguments) {
    assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.err, System.err, arguments))
        .isZero();
  }
}
