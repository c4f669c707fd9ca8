package io.millrace.dialect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.ingest.Ingested;
import io.millrace.plugin.Plugins;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CsvReaderConfigTest {
  @Test
  void withoutATextQualifierQuotesAreText() {
    assertThat(
            read("{'useTextQualifier':false,'safetySwitch':false}", "1,\"Big\" gate\n2,\"a\n3,b\"")
                .rows())
        .containsExactly("1 site=\"Big\" gate", "2 site=\"a", "3 site=b\"");
  }

  @Test
  void itsDelimiterSplitsTheFields() {
    assertThat(read("{'delimiter':';'}", "1;a,b").rows()).containsExactly("1 site=a,b");
  }

  @Test
  void whitespaceIsTrimmedOutsideQuotes() {
    Ingested result = read("{'trimWhitespace':true}", "1,\t a \n2,\" b \"\n3, \"c\"");

    assertThat(result.rows()).containsExactly("1 site=a", "2 site= b ");
    assertThat(result.rejectedBytes()).containsExactly("3, \"c\"");
  }

  @Test
  void anEmptyLineIsARecordOnlyIfAsked() {
    assertThat(read("{'skipEmptyRecords':false}", "1,a\n\n2,b\n").read()).isEqualTo(3);
    assertThat(read("{'skipEmptyRecords':true}", "1,a\n\n2,b\n").read()).isEqualTo(2);
  }

  @Test
  void theDefaultsCanBeSpeltOut() {
    String defaults =
        """
        {'caseSensitive':true,'textQualifier':34,'useTextQualifier':true,'delimiter':44,'recordDelimiter':0,
         'comment':35,'useComments':false,'escapeMode':1,'safetySwitch':true,'captureRawRecord':true}""";

    assertThat(CompiledSpec.read(job(defaults), Path.of("")).warnings()).isEmpty();
    assertThat(read(defaults, "1,\"a,b\"").rows()).containsExactly("1 site=a,b");
  }

  @ParameterizedTest
  @CsvSource({"textQualifier,~", "escapeMode,2", "useComments,true", "recordDelimiter,|"})
  void whatCannotBeHonouredIsRefusedUnlessTheJobIsStored(String key, String value) {
    String job = job("{'%s':'%s'}".formatted(key, value));

    assertThatThrownBy(() -> CompiledSpec.read(job, Path.of("")))
        .hasMessageContaining("csvReaderConfig." + key);
    assertThat(CompiledSpec.stored(job, Path.of(""), Plugins.BUILT_IN).datasource())
        .isEqualTo("gauges");
  }

  private static Ingested read(String config, String text) {
    return Ingested.file(CompiledSpec.read(job(config), Path.of("")).pipeline(), text);
  }

  private static String job(String config) {
    return Ingested.json(
        """
        {'job':{'content':{'reader':{'name':'txtfilereader','parameter':{'path':['in'],'column':['*'],'csvReaderConfig':%s}},
          'writer':{'name':'millracewriter','parameter':{'column':['ts','site'],'dataSchema':{'dataSource':'gauges',
            'timestampSpec':{'column':'ts'},'granularitySpec':{'rollup':false}}}}}}}"""
            .formatted(config));
  }
}
