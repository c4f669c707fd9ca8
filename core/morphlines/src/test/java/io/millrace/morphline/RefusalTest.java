package io.millrace.morphline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RefusalTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      { readLnie {} }                                | test.conf:2: unknown command `readLnie`; the nearest is `readLine`
      { readLine {\\n\\n charst : UTF-8 } }          | test.conf:4: readLine: unknown parameter `charst`; the nearest is `charset`
      { not {\\n toString { field : a, trm : on } } } | test.conf:3: toString: unknown parameter `trm`; the nearest is `trim`
      { toString { feld : a } }                      | parameter `field` is required; is `feld` meant for it?
      { head {} }\\n{ head {}, sample {} }            | test.conf:3: illegal number of entries
      { dropRecord { all : true } }                  | unknown parameter `all`
      { tryRules { rules : [{ comands : [] }] } }    | unknown parameter `comands`; the nearest is `commands`
      { loadSolr { solrLocator { zkHots : x } } }    | unknown parameter `zkHots`; the nearest is `zkHost`
      { grok { dictionaryString : "A x%{A}" } }      | grok pattern `A` refers to itself
      { grok { numRequiredMatches : twice } }        | invalid choice `twice`
      { "java/util/Timer" {} }                       | cannot find command class java.util.Timer
      { "java.util.Timer" : 1 }                      | java
      { startReportingMetricsToJMX {} }              | is not supported
      { readLine {                                   | test.conf: 3
      """)
  void saysWhereAndWhy(String commands, String message) {
    assertThatThrownBy(() -> Run.compile(commands.replace("\\n", "\n")))
        .isInstanceOf(MorphlineException.class)
        .hasMessageContaining(message);
  }

  @Test
  void namesTheFileOfAnInclude(@TempDir Path folder) throws IOException {
    Files.writeString(folder.resolve("common.conf"), "\n\nREADER : { readLines {} }");
    Path file =
        Files.writeString(
            folder.resolve("main.conf"), "include \"common\"\n" + Run.config("${READER}"));

    assertThatThrownBy(() -> Morphline.compile(file, MorphlineOptions.trusted()))
        .hasMessageContaining("common.conf:3: unknown command");
  }

  @Test
  void doesNotRepeatTheValuesOfVariables() {
    MorphlineOptions options = MorphlineOptions.trusted().withVariables(Map.of("KEY", "hush"));

    assertThatThrownBy(
            () -> Run.compile("{ generateUUID { prefix : ${KEY}, type : other } }", options))
        .hasMessageContaining("other")
        .hasMessageNotContaining("hush")
        .hasNoCause();
  }

  @Test
  void refusesAPatternThatDoublesWithoutEnd() {
    String dictionary =
        IntStream.range(0, 60)
            .mapToObj(i -> "P" + (i + 1) + " %{P" + i + "}%{P" + i + "}")
            .collect(Collectors.joining("\\n", "P0 x\\n", ""));

    assertThatThrownBy(() -> Run.compile("{ split { dictionaryString : \"" + dictionary + "\" } }"))
        .hasMessageContaining("expands to more than");
  }

  @Test
  void choosesByIdAndHonoursImports() {
    String text =
        """
        morphlines : [
          { id : narrow, importCommands : ["org.kitesdk.morphline.stdio.*"], commands : [{ head {} }] }
          { id : old, importCommands : ["com.cloudera.**"], commands : [{ setValues { a : ${A} } }] }
        ]
        A : file""";
    MorphlineOptions options = MorphlineOptions.trusted().withVariables(Map.of("A", "host"));

    assertThat(Run.of(Morphline.compile("c", text, options.withId("old")), "").records)
        .containsExactly("{a=[host]}");
    assertThatThrownBy(() -> Morphline.compile("c", text, options))
        .hasMessageContaining("HeadBuilder\" to importCommands");
    assertThatThrownBy(() -> Morphline.compile("c", text, options.withId("odl")))
        .hasMessageContaining("the nearest is `old`");
  }
}
