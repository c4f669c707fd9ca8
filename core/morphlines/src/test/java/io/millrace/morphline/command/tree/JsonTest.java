package io.millrace.morphline.command.tree;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.morphline.Run;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.kitesdk.morphline.base.Fields;

class JsonTest {
  private static final ObjectMapper JACKSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
  private static final String READ_A = "{ readJson {} }, { extractJsonPaths { paths { a : /a } } }";

  /** Shared, so that its cache of names is tested too. */
  private static final PlainJson PLAIN = new PlainJson();

  @Provide
  Arbitrary<String> objects() {
    Arbitrary<String> strings =
        Arbitraries.of(
                "a",
                "b",
                "abcdefgh",
                "é",
                "水",
                " ",
                "\\n",
                "\\\"",
                "\\\\",
                "\\u00e9",
                "\\/",
                "\u007f")
            .list()
            .ofMaxSize(4)
            .map(parts -> '"' + String.join("", parts) + '"');
    Arbitrary<String> scalars =
        Arbitraries.oneOf(
            strings,
            Arbitraries.integers().map(String::valueOf),
            Arbitraries.longs().greaterOrEqual(-Long.MAX_VALUE).map(String::valueOf),
            Arbitraries.doubles().between(-1e15, 1e15).map(String::valueOf),
            Arbitraries.of(
                "true", "false", "null", "-0", "-0.0", "1e400", "2E-3", "\"🌾\\ud83c\""));
    Function<Arbitrary<String>, Arbitrary<String>> objectOf =
        values ->
            Combinators.combine(strings, Arbitraries.of(":", ": ", "\t:\r\n"), values)
                .as((name, colon, value) -> name + colon + value)
                .list()
                .ofMaxSize(6)
                .map(members -> "{" + String.join(", ", members) + "}");
    return objectOf
        .apply(
            Arbitraries.recursive(
                () -> scalars,
                inner ->
                    Arbitraries.oneOf(
                        scalars,
                        objectOf.apply(inner),
                        inner.list().ofMaxSize(5).map(List::toString)),
                2))
        .withoutEdgeCases();
  }

  @Property(seed = "1", tries = 1000)
  void theFastPathReadsWhatJacksonReads(@ForAll("objects") String json) throws IOException {
    JsonNode expected = JACKSON.readTree(json);
    JsonNode actual = PLAIN.read(json.getBytes(UTF_8));

    expected
        .properties()
        .forEach(member -> assertThat(actual.get(member.getKey())).isEqualTo(member.getValue()));
    assertThat(actual).isEqualTo(expected).hasToString(expected.toString());
  }

  @Provide
  Arbitrary<Byte> slips() {
    return Arbitraries.oneOf(
        Arbitraries.bytes(),
        Arbitraries.chars().with("\"\\{}[],:.-+e09u ").map(c -> (byte) c.charValue()));
  }

  @Property(seed = "2", tries = 5000)
  void theFastPathAcceptsNothingThatJacksonReadsDifferently(
      @ForAll("objects") String json,
      @ForAll @IntRange(max = 9999) int place,
      @ForAll("slips") byte slip,
      @ForAll boolean cut)
      throws IOException {
    byte[] bytes = json.getBytes(UTF_8);
    bytes[place % bytes.length] = slip;
    byte[] damaged = cut ? Arrays.copyOf(bytes, place % bytes.length + 1) : bytes;

    JsonNode actual = PLAIN.read(damaged);

    assertThat(actual).isEqualTo(actual == null ? null : JACKSON.readTree(damaged));
  }

  @Test
  void aTreeFromTheFastPathCanBeChanged() {
    ObjectNode node = (ObjectNode) PLAIN.read("{\"a\":1,\"b\":2}".getBytes(UTF_8));

    node.put("a", 3).remove("b");

    assertThat(node.get("b")).isNull();
    assertThat(node).hasToString("{\"a\":3}");
  }

  @Test
  void aBadLineIsRejectedAlone() {
    Run run =
        Run.of(READ_A, "\uFEFF{\"a\":1}\r\n{\"a\":\r\n{\"a\":2}\r\nnoise\n{\"a\":3}\n{\"a\":\"cut");

    assertThat(run.records).containsExactly("{a=[1]}", "{a=[2]}", "{a=[3]}");
    assertThat(run.failures)
        .map(failure -> failure.record().getFirstValue("message"))
        .containsExactly("{\"a\":", "noise", "{\"a\":\"cut");
  }

  @Test
  void deepNestingIsRejected() {
    Run run = Run.of(READ_A, "{\"a\":".repeat(5000) + "\n{\"a\":1}");

    assertThat(run.reasons()).singleElement().asString().contains("nesting depth");
    assertThat(run.records).containsExactly("{a=[1]}");
  }

  @Test
  void nothingAfterATopLevelArrayIsLost() {
    assertThat(Run.of(READ_A, "[{\"a\":1}]\n[{\"a\":2},[]]\n{\"a\":3}").records)
        .containsExactly("{a=[1]}", "{a=[2]}", "{}", "{a=[3]}");
  }

  @Test
  void readsStreamsAndMaps() {
    Run run =
        Run.of(
            "{ readJson { outputClass : java.util.Map } }",
            new ByteArrayInputStream("{\"a\":1} {\"a\":2}".getBytes(UTF_8)));

    assertThat(run.raw)
        .map(record -> record.getFirstValue(Fields.ATTACHMENT_BODY))
        .containsExactly(Map.of("a", 1), Map.of("a", 2));
  }
}
