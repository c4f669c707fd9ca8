package io.millrace.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Manifests;
import io.millrace.catalog.SegmentFile;
import io.millrace.catalog.Served;
import io.millrace.chunk.Chunk;
import io.millrace.columns.Interval;
import io.millrace.columns.Rows;
import io.millrace.dialect.CompiledSpec;
import io.millrace.dialect.MaintenanceSpec;
import io.millrace.ingest.Ingested;
import io.millrace.ingest.Ingester;
import io.millrace.ingest.Outcome;
import io.millrace.partition.Divider;
import io.millrace.partition.MemoryBudget;
import io.millrace.pipeline.Pipeline;
import io.millrace.plugin.Plugins;
import io.millrace.rewrite.Regrouping;
import io.millrace.rewrite.Rewriter;
import io.millrace.storage.DeepStorage;
import io.millrace.storage.LocalStorage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.GenerationMode;
import net.jqwik.api.Property;

/** Compaction must give what one ingestion of all the events gives. */
class RewriterTest {
  private static final String EVERY_KIND =
      """
      'granularitySpec':{'queryGranularity':'hour','rollup':%b},'dimensionsSpec':{'useSchemaDiscovery':%b,'dimensionExclusions':['v','n'],
      'spatialDimensions':[{'dimName':'at','dims':['x','y']}],
      'dimensions':['tags',{'type':'long','name':'l'},{'type':'float','name':'f'},{'type':'double','name':'d'},{'type':'json','name':'j'},
      {'type':'auto','name':'cast','castToType':'ARRAY<LONG>'},{'type':'string','name':'plain','createBitmapIndex':false}]},'metricsSpec':[
      {'type':'count','name':'count'},{'type':'doubleMax','name':'max','fieldName':'n'},{'type':'floatSum','name':'floats','fieldName':'n'},
      {'type':'HLLSketchBuild','name':'hll','fieldName':'v'},{'type':'thetaSketch','name':'theta','fieldName':'v'},
      {'type':'hyperUnique','name':'unique','fieldName':'v'},{'type':'quantilesDoublesSketch','name':'quantiles','fieldName':'n'},
      {'type':'approxHistogram','name':'histogram','fieldName':'n'},{'type':'floatLast','name':'lastFloat','fieldName':'n'},
      {'type':'longFirst','name':'first','fieldName':'n'},{'type':'stringLast','name':'last','fieldName':'v'},
      {'type':'filtered','filter':{'type':'selector','dimension':'v','value':'v0'},'aggregator':{'type':'doubleLast','name':'lastOfV0','fieldName':'n'}},
      {'type':'expression','name':'sum','fields':['n'],'initialValue':'0','fold':'__acc + nvl(n, 0)'}]""";

  private static final List<List<String>> VALUES =
      List.of(
          List.of("'tags':['a','b']", "'tags':'é'", "'tags':['a',null]", "'tags':''"),
          List.of("'l':-1", "'l':0"),
          List.of("'f':0.1,'d':-2.5"),
          List.of("'j':{'b':[1,2],'a':'x'}", "'j':{'a':null}"),
          List.of("'cast':[1,2]"),
          List.of("'plain':'p','found':'text'", "'plain':'p','number':7"),
          List.of("'x':1.5,'y':2"));

  @Property(seed = "1", tries = 8)
  void mergingStoredSegmentsChangesNoValue(
      @ForAll long seed, @ForAll boolean rollup, @ForAll boolean discovery) throws IOException {
    Random random = new Random(seed);
    Path folder = Files.createTempDirectory(Path.of("target"), "rewriter");
    DeepStorage storage = new LocalStorage(folder);
    Pipeline pipeline =
        CompiledSpec.read(
                Ingested.spec(Ingested.JSON, EVERY_KIND.formatted(rollup, discovery)), Path.of(""))
            .pipeline();
    List<String> shapes = Stream.generate(() -> dimensions(random)).limit(12).toList();
    List<String> events =
        IntStream.range(0, 300)
            .mapToObj(n -> event(n, shapes.get(random.nextInt(shapes.size())), random))
            .toList();

    SegmentFile merged = compact(pipeline, folder, Lists.partition(events, 100));

    assertThat(merged.events()).isEqualTo(300);
    assertThat(Stored.read(Files.readAllBytes(folder.resolve(merged.path()))))
        .containsExactlyInAnyOrderElementsOf(
            Stored.read(
                Files.readAllBytes(folder.resolve(store(pipeline, storage, events).path()))));
  }

  @Property(seed = "1", tries = 4)
  void soMustReadingThemAsAJobsInput(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    Path folder = Files.createTempDirectory(Path.of("target"), "reindex");
    DeepStorage storage = new LocalStorage(folder);
    String columns =
        """
        'granularitySpec':{'queryGranularity':'hour'},'dimensionsSpec':{'dimensions':['tags',{'type':'long','name':'l'},
        {'type':'float','name':'f'},{'type':'json','name':'j'},{'type':'auto','name':'cast'}]},'metricsSpec':[
        {'type':'floatSum','name':'floats','fieldName':'n'},{'type':'HLLSketchBuild','name':'hll','fieldName':'v'},
        {'type':'thetaSketch','name':'theta','fieldName':'v'},{'type':'hyperUnique','name':'unique','fieldName':'v'},
        {'type':'quantilesDoublesSketch','name':'quantiles','fieldName':'n'},{'type':'longFirst','name':'first','fieldName':'n'},
        {'type':'stringLast','name':'last','fieldName':'v'}]""";
    Pipeline first = Ingested.pipeline(Ingested.JSON, columns);
    List<String> shapes = Stream.generate(() -> dimensions(random)).limit(6).toList();
    List<String> events =
        IntStream.range(0, 300)
            .mapToObj(n -> event(n, shapes.get(random.nextInt(shapes.size())), random))
            .toList();
    Catalog catalog = new Catalog("weir");
    for (List<String> some : Lists.partition(events, 100)) {
      new Manifests(storage)
          .write(
              catalog
                  .commit(
                      new CatalogUpdate.Append(List.of(store(first, storage, some)), List.of()),
                      null,
                      0)
                  .orElseThrow());
    }
    String again =
        Ingested.spec(
                Ingested.JSON,
                columns.replaceAll("'name':('\\w+'),'fieldName':'\\w'", "'name':$1,'fieldName':$1"))
            .replace(
                Ingested.json("'inline','data':''"),
                Ingested.json("'druid','dataSource':'weir','interval':'1000/3000'"));

    ConnectorContext stored =
        new ConnectorContext(() -> storage, Map::of, Plugins.BUILT_IN, host -> false, file -> {});
    Stored reread =
        Stored.of(CompiledSpec.read(again, Path.of("")).pipeline(), stored, SplitList.Purpose.JOB);

    assertThatThrownBy(
            () ->
                Stored.of(
                    CompiledSpec.read(
                            again.replace("fieldName\":\"hll", "fieldName\":\"v"), Path.of(""))
                        .pipeline(),
                    stored,
                    SplitList.Purpose.JOB))
        .hasMessageContaining("weir has no column \"v\"");
    assertThat(reread.rows())
        .containsExactlyInAnyOrderElementsOf(
            Stored.read(Files.readAllBytes(folder.resolve(store(first, storage, events).path()))));
  }

  @Property(generation = GenerationMode.EXHAUSTIVE)
  void rowsWhoseSumWouldOverflowStayApart(@ForAll boolean byExpression) throws IOException {
    Path folder = Files.createTempDirectory(Path.of("target"), "rewriter");
    String sum =
        byExpression
            ? "'type':'expression','fields':['n'],'initialValue':'0','fold':'__acc + n'"
            : "'type':'longSum','fieldName':'n'";
    Pipeline pipeline =
        Ingested.pipeline(
            Ingested.JSON,
            "'granularitySpec':{'rollup':true},'metricsSpec':[{'name':'n'," + sum + "}]");
    long large = 4_000_000_000_000_000_000L;
    String event = Ingested.json("{'ts':1,'n':" + large + "}");

    SegmentFile merged =
        compact(
            pipeline,
            folder,
            List.of(List.of(event, event, event), List.of(event), List.of(event)));

    assertThat(merged.events()).isEqualTo(5);
    assertThat(Stored.read(Files.readAllBytes(folder.resolve(merged.path()))))
        .extracting(row -> row.get("n"))
        .containsExactlyInAnyOrder(2 * large, 2 * large, large);
  }

  /** Stores each list of events as a segment, and merges those. */
  private static SegmentFile compact(Pipeline pipeline, Path folder, List<List<String>> segments)
      throws IOException {
    DeepStorage storage = new LocalStorage(folder);
    List<Served> inputs = new ArrayList<>();
    for (List<String> some : segments) {
      inputs.add(Served.whole(store(pipeline, storage, some)));
    }

    List<SegmentFile> outputs = new ArrayList<>();
    Interval day = inputs.get(0).file().interval();
    new Rewriter(storage, folder, 0, MaintenanceSpec::storedMetric)
        .rewrite(
            List.of(new Rewriter.Order(day, inputs, Regrouping.NONE)),
            (order, scratch, blocks) ->
                new Divider(
                        scratch,
                        MemoryBudget.ofHeap(),
                        1_000,
                        (rows, shard) ->
                            outputs.add(
                                SegmentFile.upload(
                                    storage, "weir", day, rows, shard, SegmentFile.Copy.NONE)))
                    .divide(blocks, null));
    return Iterables.getOnlyElement(outputs);
  }

  private static String dimensions(Random random) {
    return VALUES.stream()
        .filter(each -> random.nextInt(3) > 0)
        .map(each -> "," + each.get(random.nextInt(each.size())))
        .collect(Collectors.joining());
  }

  private static String event(int number, String dimensions, Random random) {
    return Ingested.json(
        "{'ts':%d,'v':'v%d','n':%s%s}"
            .formatted(
                number * 24_001,
                random.nextInt(5),
                random.nextInt(5) == 0 ? "null" : number,
                dimensions));
  }

  private static SegmentFile store(Pipeline pipeline, DeepStorage storage, List<String> events)
      throws IOException {
    List<Rows> blocks = new ArrayList<>();
    Outcome outcome =
        new Ingester(pipeline)
            .ingest(
                "events",
                0,
                new Chunk(Chunk.Place.START, String.join("\n", events).getBytes(UTF_8)),
                (interval, rows) -> blocks.add(rows));
    assertThat(outcome.findings().firstRejects()).isEmpty();
    List<SegmentFile> files = new ArrayList<>();
    MemoryBudget.ofHeap()
        .build(
            blocks,
            rows ->
                files.add(
                    SegmentFile.upload(
                        storage,
                        "weir",
                        pipeline.segments().buckets().segmentOf(0),
                        rows,
                        null,
                        SegmentFile.Copy.NONE)));
    return files.get(0);
  }
}
