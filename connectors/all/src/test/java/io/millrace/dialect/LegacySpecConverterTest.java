package io.millrace.dialect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.columns.Partitioning;
import io.millrace.files.LocalGlob;
import io.millrace.files.LocalSource;
import io.millrace.ingest.Ingested;
import io.millrace.pipeline.Lateness;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Source;
import io.millrace.plugin.Plugins;
import io.millrace.spec.RequiredAccess;
import io.millrace.spec.SpecException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LegacySpecConverterTest {
  private static final String SCHEMA =
      "'dataSchema':{'datasource':'weir','parser':{'type':'string','parseSpec':{'format':'csv','columns':['ts','a'],'timestampSpec':{'column':'ts'},'dimensionsSpec':{'dimensions':['a']}}}}";
  private static final Path BASE = Path.of("/data");

  @Test
  void aRealtimeFileIsASupervisorForEachSpec() {
    String firehose =
        "{%s,'ioConfig':{'type':'realtime','plumber':{'type':'realtime'},'firehose':{'type':'kafka-0.8','feed':'gauges','consumerProps':{'zookeeper.connect':'zk:2181','auto.offset.reset':'%s'}}},'tuningConfig':{'type':'realtime','windowPeriod':'PT10m'%s}}";

    List<CompiledSpec> specs =
        read(
            "["
                + firehose.formatted(SCHEMA, "smallest", "")
                + ","
                + firehose.formatted(
                    SCHEMA.replace("weir", "mill"), "largest", ",'rejectionPolicy':{'type':'none'}")
                + "]");

    assertThat(specs)
        .extracting(spec -> spec.pipeline().source())
        .containsExactly(
            new Source.Kafka("gauges", false, "", Map.of(), true),
            new Source.Kafka("gauges", false, "", Map.of(), false));
    assertThat(specs)
        .extracting(spec -> spec.pipeline().tuning().lateness())
        .containsExactly(
            new Lateness(Duration.ofMinutes(10), Duration.ofMinutes(10), null, false),
            Lateness.ANY);
    assertThat(specs.get(0).json().toString())
        .isEqualTo(
            Ingested.json(
                """
        {'spec':{'dataSchema':{'dataSource':'weir','timestampSpec':{'column':'ts'},'dimensionsSpec':{'dimensions':['a']}},\
        'ioConfig':{'type':'kafka','topic':'gauges','useEarliestOffset':true,'lateMessageRejectionPeriod':'PT10m','earlyMessageRejectionPeriod':'PT10m',\
        'inputFormat':{'columns':['ts','a'],'type':'csv'}},'tuningConfig':{'type':'kafka'}},'type':'kafka'}"""));
  }

  @Test
  void twoStreamsOfOneDatasourceAreRefusedBesideAJob() {
    String stream = "{" + SCHEMA + ",'ioConfig':{'firehose':{'type':'receiver'}}}";
    String job =
        "{%s,'ioConfig':{'firehose':{'type':'inline','data':'x'}}}"
            .formatted(SCHEMA.replace("weir", "mill"));

    assertThatThrownBy(() -> read("[" + stream + "," + stream + "," + job + "]"))
        .hasMessageContaining("a datasource can have only one stream");
  }

  @Test
  void tranquilityReadsATopicIfItNamesOne() {
    List<CompiledSpec> specs =
        read(
            "{'dataSources':{'weir':{'spec':{%s},'properties':{'topicPattern':'gauges'}},'mill':{'spec':{%s}}},'properties':{'kafka.auto.offset.reset':'smallest'}}"
                .formatted(SCHEMA, SCHEMA.replace("'datasource':'weir',", "")));

    assertThat(specs)
        .extracting(spec -> spec.pipeline().datasource() + " " + spec.pipeline().source())
        .containsExactly(
            "weir " + new Source.Kafka("gauges", false, "", Map.of(), true),
            "mill " + new Source.Push(null, Duration.ofDays(1)));
  }

  @Test
  void aHadoopTaskReadsItsPathsAndRollsUpPerfectly() {
    Pipeline pipeline =
        read("{'type':'index_hadoop','spec':{%s,'ioConfig':{'type':'hadoop','inputSpec':{'type':'static','paths':'in/{a,b}*.gz,/other'}},'tuningConfig':{'ignoreInvalidRows':false}}}"
                .formatted(SCHEMA))
            .get(0)
            .pipeline();

    assertThat(pipeline.source().parts())
        .containsExactly(
            new LocalGlob(Path.of("/data/in"), "{a,b}*.gz"), new LocalGlob(Path.of("/other"), ""));
    assertThat(pipeline.tuning().partitioning()).isEqualTo(new Partitioning.Hashed(List.of(), 0));
    assertThat(pipeline.tuning().maxRejects()).isZero();
    assertThat(
            Stream.of(
                    "/data/in/a1.gz", "/data/in/c.gz", "/other", "/other/part-0", "/other/_SUCCESS")
                .map(
                    name ->
                        pipeline.source().parts().stream()
                            .anyMatch(part -> ((LocalSource) part).includes(name))))
        .containsExactly(true, false, true, true, false);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      'columns'        | 'colums'         | $.dataSchema.parser.parseSpec.colums: unknown key; did you mean "columns"?
      'dimensionsSpec' | 'dimensionSpec'  | $.dataSchema.parser.parseSpec.dimensionSpec: unknown key; did you mean "dimensionsSpec"?
      'parser'         | 'parsr'          | $.dataSchema.parsr: unknown key; did you mean "parser"?
      'baseDir'        | 'basedir'        | $.ioConfig.firehose.basedir: unknown key; did you mean "baseDir"?
      'csv'            | 'javascript'     | $.dataSchema.parser.parseSpec.format: format "javascript" is not supported
      'local'          | 'irc'            | $.ioConfig.firehose.type: input source "irc" is not supported
      'in'             | '{{folder}}'     | $.ioConfig.firehose.baseDir: the placeholder {{folder}} has not been filled in
      ['a']            | ['a','a']        | $.dataSchema.parser.parseSpec.dimensionsSpec.dimensions[1]: two columns
      """)
  void aRefusalNamesWhatTheUserWrote(String right, String wrong, String message) {
    String spec =
        "{"
            + SCHEMA
            + ",'ioConfig':{'type':'realtime','firehose':{'type':'local','baseDir':'in','filter':'*'}}}";

    assertThatThrownBy(() -> read(spec.replace(right, wrong)))
        .isInstanceOf(SpecException.class)
        .hasMessageStartingWith(message);
  }

  @Test
  void everyOldTuningKeyIsExplained() {
    List<String> keys =
        List.of(
            "maxRowsInMemory",
            "windowPeriod",
            "intermediatePersistPeriod",
            "basePersistDirectory",
            "versioningPolicy",
            "maxPendingPersists",
            "shardSpec",
            "buildV9Directly",
            "persistThreadPriority",
            "mergeThreadPriority");
    String tuning =
        keys.stream().map(key -> "'" + key + "':'PT1M'").collect(Collectors.joining(","));

    List<String> warnings =
        read("{%s,'ioConfig':{'firehose':{'type':'local','baseDir':'in','filter':'*'}},'tuningConfig':{%s}}"
                .formatted(SCHEMA, tuning))
            .get(0)
            .warnings();

    assertThat(warnings)
        .map(
            warning ->
                warning.replaceFirst("^\\$\\.tuningConfig\\.(\\w+): has no effect: \\w.*", "$1"))
        .containsExactlyInAnyOrderElementsOf(keys);
  }

  @Test
  void secretsAreHiddenWhereverTheyStand() {
    CompiledSpec spec =
        read("""
        {'type':'index','context':{'db.password':'one'},'spec':{'dataSchema':{'dataSource':'weir','timestampSpec':{}},'ioConfig':{
          'inputSource':{'type':'http','uris':['https://me:two@example.org/a?X-Amz-Signature=three'],'httpAuthenticationUsername':'me','httpAuthenticationPassword':'four','requestHeaders':{'X-Own':'five'}},
          'inputFormat':{'type':'avro_stream','avroBytesDecoder':{'type':'schema_registry','url':'http://example.org','config':{'basic.auth.user.info':'me:six'}}}}}}""")
            .get(0);

    assertThat(spec.toString())
        .doesNotContain("one", "two", "three", "four", "five", "six")
        .contains("example.org/a");
    assertThat(spec.needs())
        .extracting(RequiredAccess::what)
        .containsExactly("example.org:443", "example.org:80");
  }

  /** Converting is checked on the way: today's form must compile to the same, and stay as it is. */
  private static List<CompiledSpec> read(String text) {
    List<CompiledSpec> specs = CompiledSpec.readAll(Ingested.json(text), BASE, Plugins.BUILT_IN);
    for (CompiledSpec spec : specs) {
      CompiledSpec again = CompiledSpec.read(spec.json().toString(), BASE);
      assertThat(again.json()).isEqualTo(spec.json());
      assertThat(again.pipeline().source()).isEqualTo(spec.pipeline().source());
      assertThat(again.pipeline().tuning()).isEqualTo(spec.pipeline().tuning());
    }
    return specs;
  }
}
