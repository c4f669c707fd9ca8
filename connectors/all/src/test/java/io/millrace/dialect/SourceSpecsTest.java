package io.millrace.dialect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.ingest.Ingested;
import io.millrace.pipeline.Login;
import io.millrace.pipeline.Secret;
import io.millrace.pipeline.Source;
import io.millrace.spec.RequiredAccess;
import io.millrace.sql.SqlSource;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SourceSpecsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      jdbc:postgresql://db/gauges                            | HOST db:5432
      jdbc:mysql://a:1,b/gauges?useSSL=true&password=hunter2 | HOST a:1, HOST b:3306
      jdbc:postgresql://db/gauges?socketFactory=a.B          | JDBC
      jdbc:postgresql://db/gauges?ssl=true&PGHOST=other      | JDBC
      jdbc:mysql://db/gauges?allowLocalInfile=true           | JDBC
      jdbc:mysql://address=(host=db)/gauges                  | JDBC
      jdbc:h2:mem:gauges                                     | JDBC
      """)
  void anAddressThatCanDoMoreThanReachAHostNeedsLeaveAsAWhole(String url, String needs) {
    CompiledSpec spec = read("index_parallel", sql(url, ""));

    assertThat(
            spec.needs().stream()
                .map(
                    need ->
                        need.kind() == RequiredAccess.Kind.JDBC
                            ? "JDBC"
                            : need.kind() + " " + need.what()))
        .containsExactly(needs.split(", "));
    assertThat(spec + " " + spec.pipeline()).doesNotContain("hunter2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      ,'incremental':{'column':'id'}                                   | keyColumns: is required
      ,'incremental':{'column':'id','keyColumns':['id'],'lookBack':'1h'} | lookBack
      ,'splitColum':'id'                                               | did you mean "splitColumn"
      """)
  void aQueryThatCannotBeRunAsMeantIsRefused(String more, String cause) {
    assertThatThrownBy(() -> read("index_parallel", sql("jdbc:postgresql://db/gauges", more)))
        .hasMessageContaining(cause);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"jdbc:mysql://weir:hunter2@db/gauges", "jdbc:mysql://db/gauges;password=hunter2"})
  void anAddressWhosePasswordItsDriverWouldQuoteIsRefused(String url) {
    assertThatThrownBy(() -> read("index_parallel", sql(url, "")))
        .hasMessageContaining("use the keys user and password")
        .hasMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      SELECT * FROM t; -- done         | SELECT * FROM t         | id
      SELECT * FROM t LIMIT 9 ; /* . */ | SELECT * FROM t LIMIT 9 |
      SELECT limit_kg, `; -- `         | SELECT limit_kg, `; -- ` | id
      """)
  void aQueryLosesItsTerminatorAndIsSplitOnlyIfItRepeats(
      String written, String run, String splitColumn) {
    SqlSource source =
        (SqlSource)
            read(
                    "index_parallel",
                    sql("jdbc:postgresql://db/gauges", ",'splitColumn':'id'")
                        .replaceFirst("SELECT.*;", written))
                .pipeline()
                .source();

    assertThat(source.queries().get(0).strip()).isEqualTo(Ingested.json(run));
    assertThat(source.splitColumn()).isEqualTo(splitColumn);
  }

  @Test
  void aRabbitFirehoseBecomesADurableQueue() {
    CompiledSpec spec =
        read(
            "realtime",
            """
        'inputFormat':{'type':'json'},'firehose':{'type':'rabbitmq','connection':{'host':'mq','port':'5673','username':'weir','password':'hunter2'},
        'config':{'exchange':'gauges','queue':'druid','routingKey':'#','autoDelete':'true','maxRetries':'10'}}""");

    assertThat(spec.pipeline().source())
        .isEqualTo(
            new Source.Rabbit(
                new Secret.Literal("amqp://mq:5673/%2F"),
                new Login(new Secret.Literal("weir"), new Secret.Literal("hunter2")),
                "druid",
                true,
                "gauges",
                "#",
                500,
                Duration.ofHours(1)));
    assertThat(spec.warnings()).singleElement().asString().contains("autoDelete");
    assertThat(spec + " " + spec.pipeline()).doesNotContain("hunter2");
  }

  private static String sql(String url, String more) {
    return "'inputSource':{'type':'sql','sqls':['SELECT to_char(ts, `HH24:MI:SS`), `{{1}}`::INT[] FROM t;'],'database':{'connectorConfig':{'connectURI':'%s','user':'weir','password':'hunter2'}}%s}"
        .formatted(url, more);
  }

  private static CompiledSpec read(String type, String io) {
    return CompiledSpec.read(
        Ingested.json(
            "{'type':'%s','dataSchema':{'dataSource':'weir','timestampSpec':{}},'ioConfig':{%s}}"
                .formatted(type, io)),
        Path.of(""));
  }
}
