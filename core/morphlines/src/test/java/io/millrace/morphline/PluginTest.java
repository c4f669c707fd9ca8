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

  /** It uses all that the first release's manual shows of the library, and must not change. */
  @Test
  void aProgramWrittenForTheFirstReleaseStillRuns(@TempDir Path folder) throws Exception {
    Path config =
        Files.writeString(
            folder.resolve("lots.conf"),
            """
        morphlines : [{ id : other, commands : [] }, { id : lots, importCommands : ["org.kitesdk.**"], commands : [
          { readLine { charset : UTF-8 } }
          { if { conditions : [{ equals { message : [skip] } }], then : [{ dropRecord {} }] } }
          { not { equals { message : [bad] } } }
        ] }]""");
    Path program =
        Files.writeString(
            folder.resolve("Lots.java"),
            """
        import io.millrace.morphline.*;
        import io.millrace.morphline.solr.*;
        import java.nio.file.Path;
        import java.util.*;
        import org.kitesdk.morphline.api.Record;
        public class Lots {
          public static List<String> run(Path config) throws Exception {
            List<String> seen = new ArrayList<>();
            Receiver receiver = new Receiver() {
              public void accept(Record record) { seen.add("" + record.getFirstValue("message")); }
              public void reject(Failure failure) {
                seen.add(failure.command() + " " + failure.location() + " " + failure.cause() + " " + failure.record().get("message"));
              }
              public void load(SolrLocator target, SolrUpdate update) {}
            };
            Morphline morphline = Morphline.compile(config, MorphlineOptions.trusted().withId("lots"));
            try (Chain chain = morphline.start(receiver)) {
              chain.begin();
              for (String message : List.of("rye", "skip", "bad")) {
                chain.startSession();
                Outcome outcome = chain.process(message.getBytes("UTF-8"));
                seen.add(outcome.emitted() + "/" + outcome.dropped() + "/" + outcome.failed());
              }
              chain.commit();
            }
            MorphlineOptions wary = MorphlineOptions.allowing(access -> access.kind() == Access.Kind.READ_FILE);
            Morphline checked = Morphline.compile(config, wary.withId("lots").withPlugins(List.of()));
            seen.add(checked.accesses().size() + " " + checked.hbaseColumns());
            return seen;
          }
        }""");
    tool("javac", "-proc:none", "-cp", System.getProperty("java.class.path"), program.toString());
    try (URLClassLoader loader =
        new URLClassLoader(new URL[] {folder.toUri().toURL()}, getClass().getClassLoader())) {
      assertThat(loader.loadClass("Lots").getMethod("run", Path.class).invoke(null, config))
          .isEqualTo(
              List.of("rye", "1/0/0", "0/1/0", "not " + config + ":4 null [bad]", "0/0/1", "0 []"));
    }
  }

  private static void tool(String name, String... arguments) {
    assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.err, System.err, arguments))
        .isZero();
  }
}
