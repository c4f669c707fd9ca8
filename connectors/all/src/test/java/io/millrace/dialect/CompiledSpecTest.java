package io.millrace.dialect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.ingest.Ingested;
import io.millrace.pipeline.Lateness;
import io.millrace.pipeline.Limits;
import io.millrace.pipeline.RateLimit;
import io.millrace.pipeline.Source;
import io.millrace.pipeline.Tuning;
import io.millrace.plugin.Plugins;
import io.millrace.s3.S3Source;
import io.millrace.spec.SpecException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompiledSpecTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          'dataSource':'../up'                                        | dataSource: a name has
          'dataSource':null                                           | dataSource: is required
          'timestampSpec':{'format':'yyyy-qq'}                        | timestampSpec.format: Illegal pattern
          'dimensionsSpec':{'dimensions':'site'}                      | dimensionsSpec.dimensions: expected a list
          'dimensionsSpec':{'dimensions':['a','a']}                   | dimensionsSpec.dimensions[1]: two columns
          'dimensionsSpec':{'dimensions':['a,b']}                     | dimensionsSpec.dimensions[0]: Druid cannot read
          'metricsSpec':[{'type':'longMedian','name':'m'}]            | metricsSpec[0].type: aggregator "longMedian"
          'metricsSpec':[{'type':'longSum','name':'m','feildName':1}] | metricsSpec[0].feildName: unknown key; did you mean "fieldName"
          'granularitySpec':{'queryGranularity':'fortnight'}          | granularitySpec.queryGranularity: unknown granularity
          'granularitySpec':{'queryGranulartiy':'hour'}               | granularitySpec.queryGranulartiy: unknown key; did you mean
          'granularitySpec':{'rollup':'maybe'}                        | granularitySpec.rollup: expected true or false
          'granularitySpec':{'intervals':['2024/2023']}               | granularitySpec.intervals[0]:
          'granularitySpec':{'segmentGranularity':{'type':'period','period':'P1D','timeZone':'Mars'}} | granularitySpec.segmentGranularity: unknown time zone "Mars"
          'transformSpec':{'transforms':[{'name':'a','expression':'shout(a)'}]} | transformSpec.transforms[0].expression:
          'transformSpec':{'transforms':[{'name':'a','expression':'timestamp_parse(a,`yyyy`,`Mars`)'}]} | transformSpec.transforms[0].expression: unknown time zone
          'transformSpec':{'filter':{'type':'psychic'}}               | transformSpec.filter: unknown type "psychic"
          'transformSpec':{'filter':{'type':'javascript','dimension':'a','function':'f'}} | transformSpec.filter: JavaScript is disabled
          """)
  void refusesWithThePathAndTheCause(String schema, String message) {
    assertThatThrownBy(() -> Ingested.pipeline(Ingested.JSON, schema))
        .isInstanceOf(SpecException.class)
        .hasMessageStartingWith("$.spec.dataSchema." + message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          'incremental':{'column':'id'} | 'type':'index'          | ioConfig.incremental    | ioConfig.inputSource
          'morphline':{'file':'a.conf'} | 'type':'index'          | ioConfig.morphline      | dataSchema.transformSpec
          'parquet':false               | 'sink':{'type':'local'} | tuningConfig.sink       | ioConfig
          'type':'index'                | 'eventBytes':100        | tuningConfig.eventBytes | tuningConfig.limits
          """)
  void refusesAMisplacedKeyAndNamesItsPlace(String io, String tuning, String key, String place) {
    String spec =
        """
        {'dataSchema':{'dataSource':'d','timestampSpec':{}},'tuningConfig':{%s},
         'ioConfig':{'inputFormat':{'type':'json'},'inputSource':{'type':'inline','data':'x'},%s}}"""
            .formatted(tuning, io);

    assertThatThrownBy(() -> CompiledSpec.read(Ingested.json(spec), Path.of("")))
        .hasMessageEndingWith(key + ": has no effect here; it belongs in " + place);
    assertThat(CompiledSpec.stored(Ingested.json(spec), Path.of(""), Plugins.BUILT_IN).datasource())
        .isNotEmpty();
  }

  @Test
  void anS3SourceHasTheOptionsOfS3Storage() {
    String spec =
        """
        {'dataSchema':{'dataSource':'d','timestampSpec':{}},'ioConfig':{'inputFormat':{'type':'json'},
         'inputSource':{'type':'s3','uris':['s3://b/k'],'clientConfig':{'enablePathStyleAccess':true},
          'endpointConfig':{'url':'http://127.0.0.1:9000','signingRegion':'north'}}}}""";

    Source source = CompiledSpec.read(Ingested.json(spec), Path.of("")).pipeline().source();

    assertThat(((S3Source) source).options())
        .isEqualTo(
            Map.of("endpoint", "http://127.0.0.1:9000", "region", "north", "path.style", "true"));
  }

  @Test
  void refusesBrokenJsonWithItsLine() {
    assertThatThrownBy(() -> CompiledSpec.read("{\n\"type\": \"kafka\",\n\"spec\": {", Path.of("")))
        .hasMessageStartingWith("line 3, column 10: not JSON");
  }

  @Test
  void readsASupervisorAndSaysWhatHasNoEffect() {
    CompiledSpec spec =
        CompiledSpec.read(
            Ingested.json(
                """
                {'type':'kafka','dataSchema':{'dataSource':'weir','timestampSpec':{}},
                 'ioConfig':{'topic':'gauges','inputFormat':{'type':'json'},'taskCount':4,
                   'consumerProperties':{'bootstrap.servers':'127.0.0.1:9092','interceptor.classes':'hunter2'}},
                 'tuningConfig':{'maxRowsPerSegment':1000,'publishPeriod':'PT5S','colour':'blue'}}"""),
            Path.of(""));

    assertThat(spec.pipeline().source())
        .isEqualTo(new Source.Kafka("gauges", false, "127.0.0.1:9092", Map.of(), false));
    assertThat(spec.pipeline().tuning())
        .isEqualTo(
            new Tuning(
                1_000,
                true,
                List.of(),
                Long.MAX_VALUE,
                Duration.ofSeconds(5),
                null,
                Lateness.ANY,
                Limits.DEFAULT,
                256 << 20,
                null,
                RateLimit.FREE,
                null,
                true));
    assertThat(spec.json().toString()).doesNotContain("hunter2");
    assertThat(CompiledSpec.read(spec.json().toString(), Path.of("")).pipeline().source())
        .isEqualTo(spec.pipeline().source());
    assertThat(spec.warnings())
        .noneMatch(warning -> warning.contains("hunter2"))
        .extracting(warning -> warning.substring(0, warning.indexOf(':')))
        .containsExactlyInAnyOrder(
            "$.ioConfig.consumerProperties.interceptor.classes",
            "$.ioConfig.taskCount",
            "$.tuningConfig.colour");
  }
}
