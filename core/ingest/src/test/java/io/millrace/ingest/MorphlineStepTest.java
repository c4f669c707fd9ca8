package io.millrace.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Framing;
import io.millrace.chunk.Records;
import io.millrace.columns.Json;
import io.millrace.dialect.CompiledSpec;
import io.millrace.pipeline.Pipeline;
import io.millrace.spec.Redaction;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MorphlineStepTest {
  private static final String COLUMNS = "'dimensionsSpec':{'dimensions':['site']}";
  private static final String GROK =
      "{ grok { expressions { message : \"(?<ts>\\\\d+) (?<site>\\\\w+)\" } } }";
  private static final String DROP_TESTS =
      "{ if { conditions : [{ equals { site : test } }], then : [{ dropRecord {} }] } }";

  @Test
  void aLineThatFailsIsRejectedAloneAndOneThatIsDroppedIsFiltered() {
    Ingested result =
        Ingested.file(
            asFormat("{ readLine {} }", GROK, DROP_TESTS), "1 weir\nnonsense\n2 test\n\n3 mill\n");

    assertThat(result.rows()).containsExactly("1 site=weir", "3 site=mill");
    assertThat(result.rejects()).singleElement().asString().startsWith("line:2 grok (config:3)");
    assertThat(result.rejectedBytes()).containsExactly("nonsense");
    assertThat(result).extracting(Ingested::read, Ingested::filtered).containsExactly(4L, 1L);
  }

  @Test
  void aConfigsTextIsNeverShownAndOneFromAFileIsShownAsItsName() {
    JsonNode shown =
        Redaction.of(
            CompiledSpec.parse(
                Ingested.json(
                    "{'inputFormat':{'type':'morphline','config':'A:hunter2'},"
                        + "'dataSchema':{'transformSpec':{'morphline':{'file':'a.conf','config':'A:hunter2'}}}}")));

    assertThat(shown.toString()).doesNotContain("hunter2");
    assertThat(shown.findValue("morphline")).hasToString("{\"file\":\"a.conf\"}");
  }

  @Test
  void onlyTheFirstLineOfAFileOrMessageIsIgnoredHoweverItIsCut() {
    Pipeline pipeline =
        asFormat(
            "{ readCSV { columns : [ts, site], quoteChar : \"\\\"\", ignoreFirstLine : true } }");
    String rows =
        IntStream.range(0, 80_000)
            .mapToObj(n -> n + ",\"upper\nweir\"\n")
            .collect(Collectors.joining());

    assertThat(Ingested.file(pipeline, "ts,site\n" + rows).rows())
        .hasSize(80_000)
        .allMatch(row -> row.endsWith("upper\nweir"));
    assertThat(Ingested.records(pipeline, "ts,site\n1,a\n2,b", "ts,site\n3,c").rows())
        .containsExactly("1 site=a", "2 site=b", "3 site=c");
  }

  @Test
  void theRejectOfOneOfAnInputsRecordsKeepsThatRecordAndCannotBeReplayed() {
    Pipeline pipeline = asFormat("{ readMultiLine { regex : \" .*\" } }", GROK);
    List<Outcome.Rejection> rejections =
        new Ingester(pipeline)
            .ingest(
                "log",
                0,
                new Chunk(
                    Chunk.Place.START.with(new Framing.Messages()),
                    framed("1 weir\nnonsense\n2 mill")),
                (interval, rows) -> assertThat(rows.count()).isEqualTo(2))
            .rejections();

    assertThat(rejections)
        .singleElement()
        .satisfies(
            rejection -> {
              assertThat(new String(rejection.input(), UTF_8))
                  .isEqualTo("{\"message\":[\"nonsense\"]}");
              assertThat(rejection.whole()).isFalse();
            });
  }

  @Test
  void asAStepItComesBetweenTheFormatAndDruidsTransforms() {
    String morphline =
        config(
            "{ split { inputField : path, outputFields : [river, site], separator : / } }",
            DROP_TESTS);
    Pipeline pipeline =
        read(
            Ingested.spec(
                Ingested.JSON,
                COLUMNS
                    + ",'transformSpec':{'morphline':{'config':MORPHLINE},'transforms':[{'name':'site','expression':'concat(site, river)'}]}"),
            morphline);

    assertThat(
            Ingested.records(
                pipeline,
                Ingested.json("{'ts':1,'path':'Elbe/weir'}"),
                Ingested.json("{'ts':2,'path':'Elbe/test'}"),
                "broken"))
        .extracting(Ingested::rows, Ingested::filtered, each -> each.rejects().size())
        .containsExactly(List.of("1 site=weirElbe"), 1L, 1);
  }

  private static byte[] framed(String message) {
    Records records = new Records();
    records.add(message.getBytes(UTF_8));
    return records.take();
  }

  private static Pipeline asFormat(String... commands) {
    return read(
        Ingested.spec("{'type':'morphline','config':MORPHLINE}", COLUMNS), config(commands));
  }

  private static String config(String... commands) {
    return "morphlines : [{ id : m, importCommands : [\"org.kitesdk.**\"], commands : [\n"
        + String.join("\n", commands)
        + "] }]";
  }

  private static Pipeline read(String spec, String morphline) {
    return CompiledSpec.read(
            spec.replace("MORPHLINE", new String(Json.write(morphline), UTF_8)), Path.of(""))
        .pipeline();
  }
}
