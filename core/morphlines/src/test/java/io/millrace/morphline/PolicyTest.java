package io.millrace.morphline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PolicyTest {
  private static final MorphlineOptions NOTHING = MorphlineOptions.allowing(access -> false);
  private static volatile boolean instantiated;

  /** Stands for any class on the class path whose constructor does something. */
  public static final class Tripwire {
    public Tripwire() {
      instantiated = true;
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      { not { java { code : "return true;" } } }                  | run code java
      { readJson { outputClass : java.io.File } }                 | run code java.io.File
      { readJson { objectMapper : a.B } }                         | run code a.B
      { readJson { jsonFactory : a.B } }                          | run code a.B
      { setValues { a : ${PATH} } }                               | read the variable PATH
      { setValues { a : ${?user.home} } }                         | read the variable user.home
      { addLocalHost {} }                                         | read the variable HOSTNAME
      { grok { dictionaryFiles : [/absent/../patterns] } }        | read /patterns
      { findReplace { dictionaryFiles : [/patterns] } }           | read /patterns
      { split { dictionaryResources : [patterns] } }              | read the resource patterns
      { toAvro { schemaFile : /a.avsc } }                         | read /a.avsc
      { readAvro { writerSchemaFile : /a.avsc } }                 | read /a.avsc
      { readAvroContainer { readerSchemaFile : /a.avsc } }        | read /a.avsc
      { startReportingMetricsToCSV { outputDir : /metrics } }     | write to /metrics
      { loadSolr { solrLocator { solrUrl : "http://a:b@localhost/s" } } } | reach Solr at http://localhost/s
      { loadSolr { solrLocator { zkHost : "$ZK_HOST" } } }        | read the variable ZK_HOST
      { sanitizeUnknownSolrFields { solrLocator { solrHomeDir : /solr } } } | read /solr
      { include "/other.conf" }                                   | read /other.conf
      { include file("/other.conf") }                             | read /other.conf
      { include "file:/other.conf" }                              | read /other.conf
      { include classpath("other.conf") }                         | read the resource other.conf
      { include url("http://localhost/other.conf") }              | fetch http://localhost/other.conf
      { "org/kitesdk/morphline/stdlib/JavaBuilder" { code : "" } } | run code java
      """)
  void vetoes(String commands, String access) {
    assertThatThrownBy(() -> Run.compile(commands, NOTHING))
        .isInstanceOf(MorphlineException.class)
        .hasMessageContaining("may not " + access);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{ NAME {} }",
        "{ NAME : 1 }",
        "{ not { NAME {} } }",
        "{ if { conditions : [{ NAME : 1 }] } }",
        "{ pipe { id : p, commands { 0 { NAME {} } } } }",
        "{ \"org/kitesdk/morphline/stdlib/NotBuilder\" { NAME {} } }"
      })
  void neverInstantiatesAClassThatIsNoCommand(String commands) {
    for (String name :
        List.of(Tripwire.class.getName(), Tripwire.class.getName().replace('.', '/'))) {
      assertThatThrownBy(() -> Run.compile(commands.replace("NAME", '"' + name + '"'), NOTHING))
          .isInstanceOf(MorphlineException.class);
    }
    assertThat(instantiated).isFalse();
  }

  @Test
  void aSystemPropertyOverridesOnlyWhereItIsAllowed() {
    String text = "user.language : mine\n" + Run.config("{ setValues { a : ${user.language} } }");

    assertThat(Run.of(Morphline.compile("c", text, NOTHING), "").records)
        .containsExactly("{a=[mine]}");
    assertThat(Run.of(Morphline.compile("c", text, MorphlineOptions.trusted()), "").records)
        .containsExactly("{a=[" + System.getProperty("user.language") + "]}");
  }

  @Test
  void listsWhatAConfigReachesAndReadsDictionariesOnce(@TempDir Path folder) throws IOException {
    Path patterns = Files.writeString(folder.resolve("patterns"), "\uFEFFNUM [0-9]+");
    Path inner = Files.writeString(folder.resolve("inner.conf"), "FILES : [\"" + patterns + "\"]");
    Path outer = Files.writeString(folder.resolve("outer.conf"), "include \"inner.conf\"");
    String text =
        "include \""
            + outer
            + "\"\nX : ${?MILLRACE_UNSET}\n"
            + Run.config(
                "{ readLine { charset : UTF-8 } }, { grok { dictionaryFiles : ${FILES}, expressions { message : \"%{NUM:n:int}\" } } }");

    Morphline morphline = Morphline.compile("c", text, MorphlineOptions.trusted());
    Files.delete(patterns);
    morphline.close();

    assertThat(morphline.accesses())
        .map(Access::target)
        .containsExactly(outer.toString(), inner.toString(), "MILLRACE_UNSET", patterns.toString());
    assertThat(Run.of(morphline, "7").records).containsExactly("{message=[7], n=[7]}");
  }
}
