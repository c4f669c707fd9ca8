package io.millrace.druid.query;

import static io.millrace.druid.query.LiveTable.FIRST;
import static io.millrace.druid.query.LiveTable.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.columns.Interval;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Blocks give the answers that their published file will. */
class AsPublishedTest {
  private static final String SCHEMA =
      """
      'dimensionsSpec':{'dimensions':['page','country','tags',{'type':'long','name':'size'},
        {'type':'auto','name':'doc'},{'type':'auto','name':'list'}],'useSchemaDiscovery':true},
      'metricsSpec':[{'type':'count','name':'n'},{'type':'doubleSum','name':'x','fieldName':'amount'},
        {'type':'HLLSketchBuild','name':'hll','fieldName':'user'},
        {'type':'thetaSketch','name':'theta','fieldName':'user'},
        {'type':'hyperUnique','name':'unique','fieldName':'user'},
        {'type':'quantilesDoublesSketch','name':'quantiles','fieldName':'amount','k':1024},
        {'type':'approxHistogram','name':'histogram','fieldName':'amount'},
        {'type':'stringLast','name':'lastUser','fieldName':'user'}]""";
  private static final String SUMS =
      "'aggregations':[{'type':'longSum','name':'n','fieldName':'n'},{'type':'doubleSum','name':'x','fieldName':'x'}]";
  private static final String PARTS =
      "'intervals':"
          + LiveTable.segments(
              new Interval(FIRST.start() + 420_000, FIRST.start() + 1_500_000),
              new Interval(FIRST.start() + 2_000_000, FIRST.end()));

  private static LiveTable table;

  /** Each hour has six blocks, with minutes of silence between them, and one of late events. */
  @BeforeAll
  static void fill(@TempDir Path folder) {
    table = new LiveTable(folder, SCHEMA);
    Random random = new Random(7);
    for (Interval hour : List.of(FIRST, SECOND)) {
      for (int block = 0; block < 7; block++) {
        List<String> events = new ArrayList<>();
        for (int row = 0; row < 60; row++) {
          // No two rows have the same time, so their order is certain.
          long offset =
              block < 6 ? 70_000 + block * 600_000L + row * 2_000L : 700_001 + row * 11_000L;
          events.add(event(hour.start() + offset, block, random));
        }
        Collections.shuffle(events, random);
        table.add(hour, events);
      }
    }
  }

  private static String event(long time, int block, Random random) {
    return """
        {'ts':%d,'page':'p%d','country':%s,'tags':%s,'size':%s,'amount':%s,'user':'u%d',
         'doc':{'k':%d,'in':{'s':'s%d'}},'list':[%d,%d]%s}"""
        .formatted(
            time,
            random.nextInt(40),
            List.of("null", "''", "'DE'", "'FR'", "'\u00c5land'").get(random.nextInt(5)),
            List.of("null", "'a'", "['a','b']", "['b','c']")
                .get(random.nextInt(block == 0 ? 2 : 4)),
            random.nextInt(9) == 0 ? null : random.nextInt(100),
            random.nextInt(9) == 0 ? null : random.nextInt(32) / 4.0,
            random.nextInt(90),
            random.nextInt(5),
            random.nextInt(3),
            random.nextInt(4),
            random.nextInt(4),
            // Only some blocks have these columns, and they disagree on the type of one.
            block == 2 ? ",'rare':'r','mixed':1" : block == 4 ? ",'mixed':1.5" : "");
  }

  @AfterAll
  static void close() {
    table.close();
  }

  static Stream<String> series() {
    String timeseries = "'queryType':'timeseries'," + SUMS;
    String topN = "'queryType':'topN','threshold':1000," + SUMS;
    return Stream.of(
        timeseries,
        timeseries + ",'granularity':'minute'",
        timeseries + ",'granularity':'minute','descending':true,'context':{'vectorize':false}",
        timeseries + ",'granularity':'minute'," + PARTS,
        timeseries + ",'granularity':'five_minute','limit':3,'context':{'skipEmptyBuckets':true}",
        timeseries
            + ",'granularity':'hour','filter':{'type':'equals','column':'rare','matchValueType':'STRING','matchValue':'r'}",
        timeseries
            + ",'granularity':'hour','filter':{'type':'not','field':{'type':'in','dimension':'country','values':['DE','']}}",
        timeseries
            + ",'granularity':'hour','filter':{'type':'range','column':'size','matchValueType':'LONG','lower':50}",
        timeseries
            + ",'granularity':'hour','filter':{'type':'expression','expression':'regexp_like(page, `^p1`)'}",
        timeseries + ",'granularity':'hour','context':{'bySegment':true}",
        topN + ",'dimension':'page','metric':'x'",
        topN + ",'dimension':'tags','metric':{'type':'dimension'},'granularity':'five_minute'",
        topN
            + ",'dimension':{'type':'default','dimension':'size','outputType':'LONG'},'metric':{'type':'dimension','ordering':'numeric'}");
  }

  static Stream<String> groups() {
    String groupBy = "'queryType':'groupBy'," + SUMS;
    return Stream.of(
        groupBy + ",'dimensions':['country','tags','rare']",
        groupBy
            + ",'dimensions':['page'],'granularity':'fifteen_minute','context':{'resultAsArray':true,'finalize':false},"
            + PARTS,
        groupBy
            + ",'dimensions':['page'],'limitSpec':{'type':'default','limit':5,'columns':[{'dimension':'page','direction':'descending'}]}",
        groupBy
            + ",'dimensions':[{'type':'default','dimension':'mixed','outputType':'DOUBLE'},{'type':'default','dimension':'list','outputType':'ARRAY<LONG>'}]",
        groupBy
            + """
            ,'dimensions':['s','hour'],'virtualColumns':[
              {'type':'nested-field','columnName':'doc','outputName':'s','path':'$.in.s','expectedType':'STRING'},
              {'type':'expression','name':'hour','expression':'timestamp_format(__time, `HH`, `Asia/Tokyo`)','outputType':'STRING'}]""",
        groupBy
            + """
            ,'dimensions':[{'type':'default','dimension':'item','outputType':'LONG'}],'dataSource':{'type':'unnest',
              'base':{'type':'filter','base':'test','filter':{'type':'like','dimension':'page','pattern':'p2%'}},
              'virtualColumn':{'type':'expression','name':'item','expression':'list','outputType':'ARRAY<LONG>'}}""",
        groupBy
            + """
            ,'dimensions':['j.name'],'dataSource':{'type':'join','left':'test','rightPrefix':'j.','joinType':'LEFT',
              'condition':'country == \\'j.code\\'','right':{'type':'inline','columnNames':['code','name'],
              'columnTypes':['STRING','STRING'],'rows':[['DE','Germany'],['FR','France']]}}""",
        groupBy
            + ",'dimensions':['country'],'intervals':['2025/2026'],'dataSource':{'type':'query','query':{"
            + groupBy
            + ",'dataSource':'test','granularity':'all','dimensions':['country','page'],'intervals':"
            + LiveTable.segments(FIRST, SECOND)
            + "}}",
        """
        'queryType':'groupBy','dimensions':['country'],'aggregations':[
          {'type':'HLLSketchMerge','name':'hll','fieldName':'hll','round':true},
          {'type':'thetaSketch','name':'theta','fieldName':'theta'},
          {'type':'hyperUnique','name':'unique','fieldName':'unique'},
          {'type':'quantilesDoublesSketch','name':'q','fieldName':'quantiles','k':1024},
          {'type':'stringLast','name':'last','fieldName':'lastUser'},
          {'type':'longFirst','name':'first','fieldName':'size'},
          {'type':'cardinality','name':'pages','fields':['page']}],
        'postAggregations':[{'type':'quantilesDoublesSketchToQuantile','name':'median','fraction':0.5,
          'field':{'type':'fieldAccess','fieldName':'q'}}]""");
  }

  static Stream<String> others() {
    return Stream.of(
        "'queryType':'search','searchDimensions':['page','tags','rare'],'query':{'type':'regex','pattern':'[1br]'}",
        "'queryType':'timeBoundary'",
        "'queryType':'timeBoundary','bound':'maxTime','filter':{'type':'selector','dimension':'rare','value':'r'}",
        "'queryType':'timeBoundary'," + PARTS,
        "'queryType':'segmentMetadata','analysisTypes':[]",
        "'queryType':'segmentMetadata','analysisTypes':['aggregators','interval','rollup','queryGranularity','timestampSpec']",
        "'queryType':'segmentMetadata','merge':true,'analysisTypes':['minmax'],'toInclude':{'type':'list','columns':['page','country']}");
  }

  @ParameterizedTest
  @MethodSource({"series", "groups", "others"})
  void theAnswersAreEqual(String query) throws IOException {
    JsonNode published = table.askFiles(query);

    assertThat(published).isNotEmpty();
    assertThat(table.ask(query)).isEqualTo(published);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'order':'ascending'",
        "'order':'descending'",
        "'order':'descending','limit':1",
        "'order':'ascending','limit':70,'offset':400",
        "'order':'descending','limit':9,'filter':{'type':'selector','dimension':'page','value':'p3'}"
      })
  void scansGiveTheSameRowsInTheSameOrder(String fields) throws IOException {
    String query =
        "'queryType':'scan','columns':['__time','page','tags','size','x','doc','list','rare'],"
            + fields;

    assertThat(rows(table.ask(query))).isNotEmpty().isEqualTo(rows(table.askFiles(query)));
  }

  @Test
  void aScanInNoOrderGivesEveryRowOnce() throws IOException {
    String query =
        "'queryType':'scan','columns':['__time','country','tags'],'resultFormat':'compactedList'";

    assertThat(rows(table.ask(query))).hasSize(840).hasSameElementsAs(rows(table.askFiles(query)));
    assertThat(rows(table.ask(query + ",'limit':100"))).hasSize(100);
  }

  static List<JsonNode> rows(JsonNode batches) {
    return batches.valueStream().flatMap(batch -> batch.get("events").valueStream()).toList();
  }
}
