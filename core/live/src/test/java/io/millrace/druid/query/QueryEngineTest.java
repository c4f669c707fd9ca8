package io.millrace.druid.query;

import static io.millrace.druid.query.FiveRows.COUNT;
import static io.millrace.druid.query.FiveRows.crossJoins;
import static io.millrace.druid.query.LiveTable.FIRST;
import static io.millrace.druid.query.LiveTable.SECOND;
import static io.millrace.druid.query.LiveTable.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.columns.Interval;
import io.millrace.druid.extension.DruidExtensions;
import io.millrace.druid.reader.SegmentReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.datasketches.hll.HllSketch;
import org.apache.druid.query.rowsandcols.RowsAndColumns;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueryEngineTest {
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
      {'type':'longSum','fieldName':'size'}                                  | /v       | 20
      {'type':'doubleMean','fieldName':'size'}                               | /v       | 5
      {'type':'variance','fieldName':'size','estimator':'population'}        | /v       | 9
      {'type':'variance','fieldName':'size','inputType':'long'}              | /v       | 12
      {'type':'HLLSketchBuild','fieldName':'page','round':true}              | /v       | 3
      {'type':'HLLSketchMerge','fieldName':'hll','round':true}               | /v       | 3
      {'type':'thetaSketch','fieldName':'theta'}                             | /v       | 3
      {'type':'quantilesDoublesSketch','fieldName':'size'}                   | /v       | 4
      {'type':'KllDoublesSketch','fieldName':'size'}                         | /v       | 4
      {'type':'KllFloatsSketch','fieldName':'size'}                          | /v       | 4
      {'type':'arrayOfDoublesSketch','fieldName':'page','metricColumns':[]}  | /v       | 3
      {'type':'approxHistogramFold','fieldName':'histogram','numBuckets':2}  | /v/counts/1 | 3
      {'type':'approxHistogram','fieldName':'size','numBuckets':2}           | /v/counts/1 | 3
      {'type':'longMax','expression':'hll_sketch_estimate(hll, 1)'}          | /v       | 1
      {'type':'doubleSum','expression':'theta_sketch_estimate(theta)'}       | /v       | 5
      {'type':'fixedBucketsHistogram','fieldName':'size','lowerLimit':0,'upperLimit':12,'numBuckets':2,'outlierHandlingMode':'clip'} | /p | 10
      """)
  void aggregatorsOfTheCoreAndOfExtensionsRun(String aggregator, String path, double expected) {
    String query =
        "'aggregations':[%s],'postAggregations':[%s],"
            .formatted(
                aggregator.replace("{", "{'name':'v',"),
                path.equals("/p") ? "{'type':'max','name':'p','fieldName':'v'}" : "");

    // Each kind of query has aggregators of its own.
    assertThat(
            List.of(
                table.ask(query + "'queryType':'timeseries'").at("/0/result" + path),
                table
                    .ask(query + "'queryType':'timeseries','context':{'vectorize':false}")
                    .at("/0/result" + path),
                table.ask(query + "'queryType':'groupBy'").at("/0/event" + path),
                table
                    .ask(query + "'queryType':'groupBy','context':{'vectorize':false}")
                    .at("/0/event" + path)))
        .extracting(JsonNode::asDouble)
        .allSatisfy(value -> assertThat(value).isCloseTo(expected, within(1e-9)));
  }

  @Test
  void aBrokerGetsSmileWithSketchesUnfinishedAndTimesAsNumbers() throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (Answer answer =
        table.open(
            """
            'queryType':'timeseries','granularity':'day',
            'aggregations':[{'type':'HLLSketchMerge','name':'pages','fieldName':'hll'}],
            'context':{'queryId':'q1','finalize':false,'serializeDateTimeAsLongInner':true}""")) {
      assertThat(answer.queryId()).isEqualTo("q1");
      assertThat(answer.responseContext()).isEqualTo("{}");
      answer.writeTo(out, Encoding.SMILE);
    }

    JsonNode row = Encoding.SMILE.read(out.toByteArray()).get(0);
    assertThat(row.get("timestamp").longValue()).isEqualTo(FIRST.start());
    assertThat(Math.round(HllSketch.heapify(row.at("/result/pages").binaryValue()).getEstimate()))
        .isEqualTo(3);
  }

  @Test
  void segmentsThatAreNotHereAreNamedBeforeTheAnswer() {
    Interval third = new Interval(SECOND.end(), SECOND.end() + 3_600_000);
    String query = COUNT + ",'intervals':" + LiveTable.segments(SECOND, third);

    try (Answer answer = table.open(query)) {
      assertThat(json(answer.responseContext()))
          .isEqualTo(
              json("{'missingSegments':[{'itvl':'%s','ver':'v','part':3}]}".formatted(third)));
    }
    assertThat(table.ask(query).at("/0/result/rows").asInt()).isEqualTo(1);
    assertThat(table.ask(COUNT + ",'dataSource':'other'")).isEmpty();
  }

  @Test
  void metadataIsOneResultForEachId() {
    JsonNode segments = table.ask("'queryType':'segmentMetadata','analysisTypes':[]");

    assertThat(segments.findValuesAsText("id"))
        .containsExactly(
            "test_2025-01-01T00:00:00.000Z_2025-01-01T01:00:00.000Z_v_3",
            "test_2025-01-01T01:00:00.000Z_2025-01-01T02:00:00.000Z_v_3");
    assertThat(segments.findValuesAsText("numRows")).containsExactly("4", "1");
    assertThat(segments.get(0).findValuesAsText("typeSignature"))
        .containsExactly(
            "LONG",
            "STRING",
            "LONG",
            "COMPLEX<HLLSketch>",
            "COMPLEX<thetaSketch>",
            "COMPLEX<approximateHistogram>");
    assertThat(
            table
                .ask("'queryType':'dataSourceMetadata'")
                .at("/0/result/maxIngestedEventTime")
                .asText())
        .isEqualTo("2025-01-01T01:30:00.000Z");
  }

  @Test
  void theLeavesOfAWindowQueryComeAsFrames() throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (Answer answer =
        table.open(
            """
            'queryType':'windowOperator','outputSignature':[{'name':'size','type':'LONG'}],'operatorDefinition':[],
            'leafOperators':[{'type':'scan','projectedColumns':['size']}],'context':{'unravel':false}""")) {
      answer.writeTo(out, Encoding.SMILE);
    }

    assertThat(
            Stream.of(
                    DruidExtensions.mapper(Encoding.SMILE.factory().copy())
                        .readValue(out.toByteArray(), RowsAndColumns[].class))
                .map(frame -> frame.findColumn("size").toAccessor())
                .flatMap(sizes -> IntStream.range(0, sizes.numRows()).mapToObj(sizes::getObject)))
        .containsExactlyInAnyOrder(2L, 4L, 4L, null, 10L);
  }

  @Test
  void aScanInTimeOrderMergesHundredsOfBlocks() {
    for (int block = 0; block < 300; block++) {
      table.add(SECOND, List.of("{'ts':%d}".formatted(SECOND.start() + block * 7919L % 300)));
    }

    assertThat(
            AsPublishedTest.rows(
                table.ask("'queryType':'scan','columns':['__time'],'order':'descending'")))
        .extracting(row -> -row.get("__time").asLong())
        .hasSize(305)
        .isSorted();
  }

  @Test
  void aGroupByThatOutgrowsMemorySpillsToTheScratchFolderWhateverItsId() throws IOException {
    List<Path> spilled = new ArrayList<>();
    ByteArrayOutputStream out =
        new ByteArrayOutputStream() {
          @Override
          public synchronized void write(byte[] bytes, int from, int length) {
            if (size() == 0) {
              spilled.addAll(files());
            }
            super.write(bytes, from, length);
          }
        };
    try (Answer answer =
        table.open(
            "'queryType':'groupBy','dimensions':['j1.n'],'aggregations':[{'type':'count','name':'rows'}],"
                + "'context':{'bufferGrouperMaxSize':200,'queryId':'x/../../elsewhere'},'dataSource':"
                + crossJoins(1))) {
      answer.writeTo(out, Encoding.JSON);
    }

    assertThat(Encoding.JSON.read(out.toByteArray()).findValuesAsText("rows"))
        .hasSize(1000)
        .containsOnly("5");
    assertThat(spilled).isNotEmpty();
    assertThat(files()).isEmpty();
    assertThat(folder.resolve("elsewhere")).doesNotExist();
  }

  @Test
  void sketchesSurviveSpilling() {
    // Each group takes a quarter of a MiB, so a thousand fill any buffer.
    JsonNode groups =
        table.ask(
            """
            'queryType':'groupBy','dimensions':['j1.n'],'context':{'resultAsArray':true},'aggregations':[
              {'type':'thetaSketch','name':'a','fieldName':'theta'},
              {'type':'HLLSketchMerge','name':'b','fieldName':'hll','round':true},
              {'type':'quantilesDoublesSketch','name':'c','fieldName':'size'},
              {'type':'variance','name':'d','fieldName':'j1.n'}],'dataSource':"""
                + crossJoins(1));

    assertThat(groups)
        .hasSize(1000)
        .allSatisfy(
            row -> assertThat(row).isEqualTo(json("[%s,3.0,3,4,0.0]".formatted(row.get(0)))));
  }

  @Test
  void millraceStillReadsStoredSketchesItselfOnceTheExtensionsAreLoaded() throws IOException {
    table.ask(COUNT);
    List<Object> values = new ArrayList<>();

    try (SegmentReader file = new SegmentReader(new ByteArrayInputStream(table.zip(SECOND)))) {
      file.scan(SECOND, (time, names, row) -> values.addAll(Arrays.asList(row)));
    }

    assertThat(values).containsExactly("a", 10L, 1.0, 1.0, 1L);
  }

  private List<Path> files() {
    try (Stream<Path> all = Files.walk(folder.resolve("queries"))) {
      return all.filter(Files::isRegularFile).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void whatACrashLeftInTheScratchFolderIsDeleted() throws IOException {
    Files.createFile(
        Files.createDirectories(folder.resolve("queries/druid-groupBy-1")).resolve("0.tmp"));

    table.ask(COUNT);

    assertThat(files()).isEmpty();
  }
}
