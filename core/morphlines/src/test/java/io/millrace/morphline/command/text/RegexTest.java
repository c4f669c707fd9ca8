package io.millrace.morphline.command.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.morphline.MorphlineOptions;
import io.millrace.morphline.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RegexTest {
  private static final String BACKTRACKING = "\"c|(.*a){25}b\"";
  private static final String ENDLESS = "a".repeat(80);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "grok { expressions { message : REGEX }",
        "findReplace { field : message, replacement : x, isRegex : true, pattern : REGEX",
        "split { inputField : message, outputField : x, isRegex : true, separator : REGEX",
        "splitKeyValue { inputField : message, isRegex : true, separator : REGEX",
        "removeValues { valueBlacklist : [\"regex:\"REGEX]",
        "replaceValues { replacement : x, valueWhitelist : [\"glob:*a*a*a*a*a*a*a*a*a*a*a*a*b\"]",
        "splitKeyValue { inputField : message, addEmptyStrings : true } }, { removeFields { blacklist : [\"regex:\"REGEX]"
      })
  void aRecordThatNeverStopsMatchingIsRejectedAlone(String command) {
    Run run =
        Run.of(
            "{ readLine { charset : UTF-8 } }, { "
                + command.replace("REGEX", BACKTRACKING)
                + " } }",
            ENDLESS + "\n" + "c");

    assertThat(run.reasons()).singleElement().asString().contains("ran for over the limit");
    assertThat(run.records).hasSize(1);
  }

  @Test
  void readMultiLineGivesUpALineThatNeverStopsMatching() {
    Run run =
        Run.of(
            "{ readMultiLine { charset : UTF-8, regex : " + BACKTRACKING + " } }", "x\n" + ENDLESS);

    assertThat(run.reasons()).singleElement().asString().contains("ran for over the limit");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "grok {",
        "findReplace { field : a, replacement : x, isRegex : true, pattern : x,",
        "split { inputField : a, outputField : b, isRegex : true, separator : x,",
        "splitKeyValue { inputField : a, isRegex : true,"
      })
  void thePolicyIsAskedForEveryDictionary(String command, @TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("patterns"), "N [0-9]+");
    String commands = "{ " + command + " dictionaryFiles : [\"" + file + "\"] } }";

    assertThatThrownBy(() -> Run.compile(commands, MorphlineOptions.allowing(access -> false)))
        .hasMessageContaining("may not read " + file);
  }
}
