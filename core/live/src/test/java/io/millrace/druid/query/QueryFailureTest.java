package io.millrace.druid.query;

import static io.millrace.druid.query.FiveRows.COUNT;
import static io.millrace.druid.query.FiveRows.crossJoins;
import static io.millrace.druid.query.LiveTable.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.ingest.Ingested;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QueryFailureTest {
  private static final String ENDLESS = "'dataSource':" + crossJoins(4) + ",";

  @TempDir Path folder;
  private LiveTable table;

  @BeforeEach
  void fill() {
    table = FiveRows.in(folder);
  }

  @AfterEach
  void close() {
    table.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      'filter':{'type':'javascript','dimension':'page','function':'function(x){return true}'} | JavaScript
      'filter':{'type':'bloom','dimension':'page','bloomKFilter':'AA=='}     | the DimFilter of type "bloom"
      'aggregations':[{'type':'tDigestSketch','name':'t'}]                   | the AggregatorFactory of type "tDigestSketch"
      'filter':{'type':'expression','expression':'frobnicate(page)'}         | the function frobnicate()
      'filter':{'type':'null','column':'page','inverted':true}               | the field "inverted" of a NullFilter
      'dataSource':{'type':'view','name':'test'}                             | the DataSource of type "view"
      'queryType':'groupBy','dimensions':[{'type':'hashed','dimension':'page'}] | the DimensionSpec of type "hashed"
      'queryType':'movingAverage'                                            | the Query of type "movingAverage"
      'virtualColumns':[{'type':'file','name':'f'}]                          | the VirtualColumn of type "file"
      'dataSource':{'type':'union','dataSources':['test','test']}            | not one table
      'intervals':['2025/2026']                                              | names intervals
      'dataSource':{'type':'join','left':'test','right':{'type':'globalTable','name':'b'},'rightPrefix':'j.','condition':'1','joinType':'LEFT'} | the broadcast table [b]
      """)
  void whatCannotRunIsNamedWithTheWayOut(String fields, String named) throws IOException {
    QueryFailure failure =
        failure((fields.contains("queryType") ? "" : "'queryType':'timeseries',") + fields);

    JsonNode body = Encoding.SMILE.read(failure.body(Encoding.SMILE));
    assertThat(failure.status()).isEqualTo(501);
    assertThat(body.get("error").asText()).isEqualTo("Unsupported query");
    assertThat(body.get("errorMessage").asText()).contains(named, "tuningConfig.live: false");
  }

  @Test
  void fieldsThatChangeNothingAreIgnored() {
    assertThat(
            table
                .ask(
                    COUNT
                        + ",'newFlag':false,'newList':[],'newThing':null,'context':{'newKey':1},"
                        + "'filter':{'type':'selector','dimension':'page','value':'a','extractionFn':null}")
                .at("/0/result/rows")
                .asInt())
        .isEqualTo(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "[]", "null", "{'queryType':", "{'queryType':'topN'}", "{}"})
  void whatIsNoQueryIsRefused(String text) {
    byte[] bytes = Ingested.json(text).getBytes(UTF_8);

    assertThatThrownBy(() -> table.engine.open(bytes, Encoding.JSON, table))
        .isInstanceOfSatisfying(
            QueryFailure.class, failure -> assertThat(failure.status()).isEqualTo(400));
  }

  @Test
  void theDefaultKindsAreReadAsABrokerWritesThem() {
    String page =
        "{'type':'LegacyDimensionSpec','dimension':'page','outputName':'page','outputType':'STRING'}";
    String rest =
        ",'aggregations':[{'type':'count','name':'n'}],'dataSource':{'type':'table','name':'test'}";

    assertThat(
            table.ask(
                "'queryType':'groupBy','limitSpec':{'type':'NoopLimitSpec'},'dimensions':["
                    + page
                    + "]"
                    + rest))
        .hasSize(3);
    assertThat(
            table
                .ask(
                    "'queryType':'topN','threshold':1,'metric':{'type':'LegacyTopNMetricSpec','metric':'n'},'dimension':"
                        + page
                        + rest)
                .at("/0/result"))
        .isEqualTo(json("[{'page':'a','n':3}]"));
  }

  @Test
  void resultsThatWouldFillTheHeapAreRefused() {
    QueryFailure failure = failure(COUNT + ",'granularity':'none'");

    assertThat(failure.status()).isEqualTo(400);
    assertThat(failure).hasMessageContaining("at most 400000 rows of a timeseries query");
  }

  @Test
  void groupBysThatFailWriteNothingAndGiveBackTheirBuffers() {
    for (int attempt = 0; attempt < 5; attempt++) {
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      try (Answer answer =
          table.open(
              "'queryType':'groupBy','aggregations':[{'type':'longSum','name':'s','expression':'div(1, size - 4)'}]")) {
        assertThatThrownBy(() -> answer.writeTo(out, Encoding.SMILE))
            .isInstanceOf(QueryFailure.class)
            .hasMessageContaining("Function[div]");
      }
      assertThat(out.size()).isZero();
    }

    assertThat(table.ask("'queryType':'groupBy','dimensions':['page'],'context':{'timeout':20000}"))
        .hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"timeseries", "groupBy", "scan"})
  void aQueryEndsAtItsTimeOutAndFreesItsThreads(String type) {
    QueryFailure failure =
        failure(
            ENDLESS
                + "'queryType':'%s','context':{'timeout':200},".formatted(type)
                + (type.equals("scan") ? "" : "'aggregations':[{'type':'count','name':'rows'}],")
                + "'filter':{'type':'expression','expression':'size + \\'j1.n\\' + \\'j4.n\\' < 0'}");

    assertThat(failure.status()).isEqualTo(504);
    assertThat(Thread.currentThread().isInterrupted()).isFalse();
    assertThat(table.ask(COUNT).at("/0/result/rows").asInt()).isEqualTo(5);
  }

  @Test
  void cancellingStopsTheQueriesOfThatIdAlone() throws Exception {
    try (Answer endless = table.open(ENDLESS + "'queryType':'scan','context':{'queryId':'q1'}");
        Answer waiting = table.open(COUNT + ",'context':{'queryId':'q1'}");
        Answer other = table.open(COUNT + ",'context':{'queryId':'q2'}")) {
      OutputStream cancelling =
          new ByteArrayOutputStream() {
            @Override
            public synchronized void write(byte[] bytes, int from, int length) {
              table.engine.cancel("q1");
            }
          };

      assertThatThrownBy(() -> endless.writeTo(cancelling, Encoding.JSON))
          .hasMessage("the query was cancelled");
      assertThatThrownBy(() -> waiting.writeTo(cancelling, Encoding.JSON))
          .hasMessage("the query was cancelled");
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      other.writeTo(out, Encoding.JSON);
      assertThat(out.toString(UTF_8)).contains("\"rows\":5");
    }
  }

  private QueryFailure failure(String query) {
    return catchThrowableOfType(QueryFailure.class, () -> table.ask(query));
  }
}
