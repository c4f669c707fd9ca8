package io.millrace.dialect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.ingest.Ingested;
import io.millrace.plugin.Plugins;
import io.millrace.spec.SpecException;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DedupColumnTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'type':'kafka','dataSchema':%s,'ioConfig':{'topic':'t','inputFormat':{'type':'json'}},%s}",
        "{'type':'index','spec':{'dataSchema':%s,'ioConfig':{'inputSource':{'type':'inline','data':''},'inputFormat':{'type':'json'}},%s}}",
        """
        {'job':{'content':{'reader':{'name':'txtfilereader','parameter':{'path':['in'],'column':['*']}},
          'writer':{'name':'millracewriter','parameter':{'column':['ts'],'dataSchema':%s,%s}}}}}"""
      })
  void aNewSpecIsRefusedAndAStoredOneKeepsRunning(String outline) {
    String spec =
        Ingested.json(
            outline.formatted(
                "{'dataSource':'gauges','timestampSpec':{'column':'ts'}}",
                "'tuningConfig':{'dedupColumn':'id'}"));

    assertThatThrownBy(() -> CompiledSpec.read(spec, Path.of("")))
        .isInstanceOf(SpecException.class)
        .hasMessageContaining("tuningConfig.dedupColumn");
    assertThat(CompiledSpec.stored(spec, Path.of(""), Plugins.BUILT_IN).datasource())
        .isEqualTo("gauges");
  }
}
