package io.millrace.format;

import static io.millrace.ingest.Ingested.json;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.ingest.Ingested;
import io.millrace.pipeline.Pipeline;
import java.io.IOException;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonDecoderTest {
  private static final Pipeline PIPELINE =
      Ingested.pipeline(Ingested.JSON, "'dimensionsSpec':{'dimensions':['v']}");

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'ts':1,'v':'a'}\n{'ts':2,'v':'b'}\n",
        "\uFEFF{'ts':1,'v':'a'}\r\n\r\n  \r\n{'v':'b','ts':2}",
        "{'ts':1,'v':'a'}{'ts':2,'v':'b','other':[{'v':'}'}]}",
        "[\n  {\n    'ts': 1,\n    'v': 'a'\n  },\n  {\n    'ts': 2,\n    'v': 'b'\n  }\n]\n",
        "[{'ts':1,'v':'a'},{'ts':2,'v':'b'}]"
      })
  void readsEveryLayout(String text) {
    Ingested result = Ingested.file(PIPELINE, json(text));

    assertThat(result.rows()).containsExactly("1 v=a", "2 v=b");
    assertThat(result.read()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "not json",
        "{'ts':5,'v':'cut of",
        "{'ts':5,'v':",
        "{'ts':5,'v':[",
        "[1,2]",
        "42",
        "{\n  'ts': 5,\n  'v': ?\n}"
      })
  void rejectsABrokenEventAloneAndKeepsItsBytes(String broken) {
    Ingested result =
        Ingested.file(PIPELINE, json("{'ts':1,'v':'a'}\n" + broken + "\n{'ts':2,'v':'b'}\n"));

    assertThat(result.rows()).containsExactly("1 v=a", "2 v=b");
    assertThat(result.rejectedBytes()).containsExactly(json(broken));
    assertThat(result.rejects().get(0)).startsWith("line:2 ");
  }

  @Test
  void noRecordRunsIntoTheNext() {
    Ingested result =
        Ingested.records(
            PIPELINE, json("{'ts':1,'v':'a"), json("b'}"), "", json("{'ts':2,'v':'c'}"));

    assertThat(result.rows()).containsExactly("2 v=c");
    assertThat(result.rejectedBytes()).containsExactly(json("{'ts':1,'v':'a"), json("b'}"));
    assertThat(result.filtered()).isEqualTo(1);
  }

  @Test
  void rejectsNestingPastTheLimit() {
    String deep = json("{'ts':1,'x':" + "[".repeat(100_000) + "}\n{'ts':2,'v':'b'}");

    Ingested result = Ingested.file(PIPELINE, deep);

    assertThat(result.rows()).containsExactly("2 v=b");
    assertThat(result.rejects()).singleElement().asString().contains("limit of 100 levels");
  }

  @Test
  void rejectsTextThatIsNotUtf8() {
    Ingested result =
        Ingested.file(PIPELINE, json("{'ts':1,'v':'café au lait'}\n").getBytes(ISO_8859_1));

    assertThat(result.rejects()).singleElement().asString().contains("UTF-8");
  }

  /** Only the second of two events has members that are expected, and so takes the short way. */
  @Property(seed = "2", tries = 3_000)
  void anExpectedMemberIsReadAsAnyOtherIs(@ForAll("members") String members) {
    Pipeline pipeline =
        Ingested.pipeline(Ingested.JSON, "'dimensionsSpec':{'dimensions':['v','a long name']}");
    String event = "{\"ts\":1" + members + "}";
    String filler = "{\"ts\":2,\"v\":2,\"a long name\":\"%s\"}".formatted("x".repeat(50));

    Ingested alone = Ingested.records(pipeline, event);
    Ingested after = Ingested.records(pipeline, filler, event, filler);

    assertThat(after.rows()).filteredOn(row -> !row.startsWith("2 ")).isEqualTo(alone.rows());
    assertThat(after.rejectedBytes()).isEqualTo(alone.rejectedBytes());
  }

  @Provide
  Arbitrary<String> members() {
    Arbitrary<String> values =
        Arbitraries.oneOf(
            Arbitraries.longs().map(String::valueOf),
            Arbitraries.strings().withChars("0019-.e, ").ofMaxLength(20),
            Arbitraries.strings()
                .withChars("aé\\n\"\t")
                .ofMaxLength(12)
                .map(text -> '"' + text + '"'));
    return Combinators.combine(Arbitraries.of(",", ", ", ",  ", " "), values, values)
        .as(
            (comma, first, second) ->
                comma + "\"v\":" + first + comma + "\"a long name\": " + second);
  }

  @Property(seed = "1", tries = 500)
  void readsAnyString(@ForAll String value, @ForAll boolean escaped) throws IOException {
    var writer = new ObjectMapper().writer();
    String quoted =
        (escaped ? writer.with(JsonWriteFeature.ESCAPE_NON_ASCII) : writer)
            .writeValueAsString(value);

    Ingested result = Ingested.file(PIPELINE, "{\"v\":" + quoted + ",\"ts\":1}");

    assertThat(result.rows()).containsExactly("1 v=" + value);
  }
}
