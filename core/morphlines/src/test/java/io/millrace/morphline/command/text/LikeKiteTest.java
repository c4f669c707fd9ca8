package io.millrace.morphline.command.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import io.millrace.morphline.Chain;
import io.millrace.morphline.Run;
import io.millrace.morphline.host.LastCommand;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.function.Supplier;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.kitesdk.morphline.api.CommandBuilder;
import org.kitesdk.morphline.api.MorphlineContext;
import org.kitesdk.morphline.api.Record;
import org.kitesdk.morphline.base.Fields;
import org.kitesdk.morphline.stdio.ReadCSVBuilder;
import org.kitesdk.morphline.stdio.ReadLineBuilder;
import org.kitesdk.morphline.stdio.ReadMultiLineBuilder;
import org.kitesdk.morphline.stdlib.FindReplaceBuilder;
import org.kitesdk.morphline.stdlib.GrokBuilder;
import org.kitesdk.morphline.stdlib.RemoveFieldsBuilder;
import org.kitesdk.morphline.stdlib.RemoveValuesBuilder;
import org.kitesdk.morphline.stdlib.ReplaceValuesBuilder;
import org.kitesdk.morphline.stdlib.SplitBuilder;
import org.kitesdk.morphline.stdlib.SplitKeyValueBuilder;

/** The text commands that replace Kite's give what Kite's give. */
class LikeKiteTest {
  @Provide
  Arbitrary<String> texts() {
    return Arbitraries.of("a", "bé", ",", ",", "'", "''", " ", "\n", "\r\n", "\r", "#", "1")
        .list()
        .ofMaxSize(25)
        .map(parts -> String.join("", parts));
  }

  @Property(seed = "1", tries = 1500)
  void readCsv(
      @ForAll("texts") String text,
      @ForAll boolean quoted,
      @ForAll boolean trim,
      @ForAll boolean empties,
      @ForAll boolean header) {
    compare(
        new ReadCSVBuilder(),
        "charset : UTF-8, columns : [a, \"\", a, b], commentPrefix : \"#\", maxCharactersPerRecord : 14, onMaxCharactersPerRecord : ignoreRecord, quoteChar : \"%s\", trim : %s, addEmptyStrings : %s, ignoreFirstLine : %s"
            .formatted(quoted ? "'" : "", trim, empties, header),
        attached(text));
  }

  @Property(seed = "2")
  void readLine(@ForAll("texts") String text, @ForAll boolean header) {
    compare(
        new ReadLineBuilder(),
        "charset : UTF-8, commentPrefix : \"#\", ignoreFirstLine : " + header,
        attached(text));
  }

  @Property(seed = "3")
  void readMultiLine(@ForAll("texts") String text, @ForAll boolean negate, @ForAll boolean next) {
    compare(
        new ReadMultiLineBuilder(),
        "charset : UTF-8, regex : \"[a,].*\", negate : %s, what : %s"
            .formatted(negate, next ? "next" : "previous"),
        attached(text));
  }

  @Provide
  Arbitrary<String> grokOptions() {
    return Combinators.combine(
            Arbitraries.of("true", "false", "inplace"),
            Arbitraries.of("once", "all", "atLeastOnce"),
            Arbitraries.of(true, false),
            Arbitraries.of(true, false),
            Arbitraries.of("", ", b : \"%{PAIR}\"", ", \"x.y\" : \"(?<z>1.*)\""))
        .as(
            (extract, required, substrings, empties, second) ->
                "extract : %s, numRequiredMatches : %s, findSubstrings : %s, addEmptyStrings : %s, expressions { a : \"%%{PAIR}\" %s }"
                    .formatted(extract, required, substrings, empties, second));
  }

  @Provide
  Arbitrary<List<String>> values() {
    return Arbitraries.of("1a", "12", "a", "1a 2b", "").list().ofMaxSize(3);
  }

  @Property(seed = "4", tries = 1500)
  void grok(
      @ForAll("grokOptions") String options,
      @ForAll("values") List<String> a,
      @ForAll("values") List<String> b) {
    compare(
        new GrokBuilder(),
        options + ", dictionaryString : \"PAIR %{N:x.y}(?<rest>[a-z]*)(?<x.y>!)?\\nN [0-9]+\"",
        () -> {
          Record record = new Record();
          record.getFields().putAll("a", a);
          record.getFields().putAll("b", b);
          return record;
        });
  }

  @Provide
  Arbitrary<String> separators() {
    return Arbitraries.of(
        "\",\"",
        "\"''\"",
        "\"[,']+\", isRegex : true",
        "\"%{MARK} ?\", isRegex : true, dictionaryString : \"MARK [#,]\"");
  }

  @Property(seed = "5", tries = 500)
  void split(
      @ForAll("texts") String text,
      @ForAll("separators") String separator,
      @ForAll @IntRange(max = 4) int limit,
      @ForAll boolean oneField,
      @ForAll boolean trim,
      @ForAll boolean empties) {
    compare(
        new SplitBuilder(),
        "inputField : a, separator : %s, limit : %d, %s, trim : %s, addEmptyStrings : %s"
            .formatted(
                separator,
                limit,
                oneField ? "outputField : b" : "outputFields : [b, \"\", c]",
                trim,
                empties),
        holding(text));
  }

  @Property(seed = "6", tries = 500)
  void splitKeyValue(
      @ForAll("texts") String text,
      @ForAll("separators") String separator,
      @ForAll boolean trim,
      @ForAll boolean empties) {
    compare(
        new SplitKeyValueBuilder(),
        "inputField : a, outputFieldPrefix : x, separator : %s, trim : %s, addEmptyStrings : %s"
            .formatted(separator, trim, empties),
        holding(text));
  }

  @Property(seed = "7", tries = 500)
  void findReplace(@ForAll("texts") String text, @ForAll boolean regex, @ForAll boolean first) {
    compare(
        new FindReplaceBuilder(),
        "field : a, dictionaryString : \"N [a1]+\", pattern : \"%s\", replacement : \"<${n}>\", isRegex : %s, replaceFirst : %s"
            .formatted(regex ? "%{N:n}," : ",", regex, first),
        holding(text));
  }

  @Provide
  Arbitrary<String> lists() {
    return Arbitraries.of(
            "*",
            "regex:.*",
            "literal:a",
            "literal:bé",
            "literal:11",
            "regex:[a1].*",
            "glob:?é*",
            "glob:{a,1}")
        .map(entry -> '"' + entry + '"')
        .list()
        .ofMaxSize(2)
        .map(List::toString);
  }

  @Property(seed = "8", tries = 200)
  void removeFields(
      @ForAll("lists") String black,
      @ForAll("lists") String white,
      @ForAll @IntRange(max = 3) int cached) {
    compare(
        new RemoveFieldsBuilder(),
        "blacklist : %s, whitelist : %s, cacheCapacity : %d".formatted(black, white, cached),
        LikeKiteTest::assorted);
  }

  @Property(seed = "9", tries = 400)
  void removeAndReplaceValues(
      @ForAll("lists") String names,
      @ForAll("lists") String values,
      @ForAll("lists") String spared) {
    String lists =
        "nameBlacklist : %s, valueBlacklist : %s, valueWhitelist : %s"
            .formatted(names, values, spared);
    compare(new RemoveValuesBuilder(), lists, LikeKiteTest::assorted);
    compare(
        new ReplaceValuesBuilder(),
        "replacement : x, nameWhitelist : %s, valueBlacklist : %s".formatted(spared, values),
        LikeKiteTest::assorted);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "readLine {",
        "readClob {",
        "readMultiLine { regex : x,",
        "readCSV { columns : [message],"
      })
  void aByteOrderMarkIsIgnored(String reader) {
    for (String charset : List.of("UTF-8", "UTF-16LE", "UTF-16")) {
      byte[] bytes =
          ((charset.equals("UTF-16") ? "" : "\uFEFF") + "rye").getBytes(Charset.forName(charset));
      for (Object body : List.of(bytes, new BufferedInputStream(new ByteArrayInputStream(bytes)))) {
        assertThat(Run.of("{ " + reader + " charset : " + charset + " } }", body).records)
            .containsExactly("{message=[rye]}");
      }
    }
  }

  @Test
  void aRowThatIsTooLongOrUnclosedIsRejectedWithItsText() {
    Run run =
        Run.of(
            "{ readCSV { charset : UTF-8, columns : [a], quoteChar : \"'\", maxCharactersPerRecord : 5 } }",
            "123456\nok\n'a\nb");

    assertThat(run.records).containsExactly("{a=[ok]}");
    assertThat(run.failures)
        .map(failure -> failure.record().toString())
        .containsExactly("{message=[123456]}", "{message=['a\nb]}");
  }

  private static Record assorted() {
    Record record = new Record();
    for (String name : List.of("a", "bé", "1", "a\nb")) {
      record.getFields().putAll(name, List.of(name, 11, "a"));
    }
    return record;
  }

  private static Supplier<Record> holding(String text) {
    return () -> {
      Record record = new Record();
      record.getFields().putAll("a", List.of(text, 11));
      return record;
    };
  }

  private static Supplier<Record> attached(String text) {
    return () -> {
      Record record = new Record();
      record.put(Fields.ATTACHMENT_BODY, text.getBytes(UTF_8));
      record.put(Fields.MESSAGE, "earlier");
      record.put("a", "kept");
      return record;
    };
  }

  private static void compare(CommandBuilder kite, String parameters, Supplier<Record> input) {
    Run expected = new Run();
    LastCommand last =
        record -> {
          expected.accept(record);
          return true;
        };
    boolean passed;
    try {
      passed =
          kite.build(
                  ConfigFactory.parseString(parameters),
                  last,
                  last,
                  new MorphlineContext.Builder().build())
              .process(input.get());
    } catch (IllegalStateException unclosedQuote) {
      passed = false;
    }

    Run actual = new Run();
    try (Chain chain =
        Run.compile("{ " + kite.getNames().iterator().next() + " { " + parameters + " } }")
            .start(actual)) {
      assertThat(chain.process(input.get()).failed()).isEqualTo(passed ? 0 : 1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    assertThat(actual.raw).isEqualTo(expected.raw);
  }
}
