package io.millrace.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.common.collect.Iterables;
import io.millrace.dialect.CompiledSpec;
import io.millrace.ingest.Ingested;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.datasketches.hll.HllSketch;
import org.apache.datasketches.theta.UpdateSketch;
import org.apache.druid.query.aggregation.histogram.ApproximateHistogram;
import org.junit.jupiter.api.Test;

class AggregatesTest {
  private static final String METRICS =
      """
      'granularitySpec':{'queryGranularity':'day'},'dimensionsSpec':{'dimensions':['k']},'metricsSpec':[
        {'type':'HLLSketchBuild','name':'hll','fieldName':'v'},{'type':'thetaSketch','name':'theta','fieldName':'v'},
        {'type':'hyperUnique','name':'unique','fieldName':'v'},{'type':'quantilesDoublesSketch','name':'quantiles','fieldName':'n'},
        {'type':'approxHistogramFold','name':'histogram','fieldName':'n'},
        {'type':'longFirst','name':'first','fieldName':'n'},{'type':'stringLast','name':'last','fieldName':'v'},
        {'type':'filtered','filter':{'type':'selector','dimension':'v','value':'v0'},'aggregator':{'type':'longLast','name':'lastOfV0','fieldName':'n'}},
        {'type':'expression','name':'sum','fields':['n'],'initialValue':'0','fold':'__acc + n'}]""";

  /** Every event has the same time, so only their order in the file can say which is first. */
  @Property(seed = "1", tries = 12)
  void howEventsFallIntoBlocksChangesNoAggregate(
      @ForAll @IntRange(min = 1, max = 30_000) int count,
      @ForAll @IntRange(min = 1, max = 5_000) int variety)
      throws IOException {
    String padding = "x".repeat(60);
    String data =
        IntStream.range(0, count)
            .mapToObj(
                n -> "{'ts':5,'n':%d,'v':'v%d','pad':'%s'}".formatted(n, n % variety, padding))
            .collect(Collectors.joining("\n"));

    Map<String, Object> row = Iterables.getOnlyElement(stored(METRICS, data).rows());

    int distinct = Math.min(count, variety);
    Stream.of("hll", "unique")
        .forEach(
            name -> assertThat((Double) row.get(name)).isCloseTo(distinct, withinPercentage(7)));
    assertThat(row)
        .containsEntry("theta", (double) distinct)
        .containsEntry("quantiles", (long) count)
        .containsEntry("histogram", (long) count)
        .containsEntry("first", 0L)
        .containsEntry("last", "v" + (count - 1) % variety)
        .containsEntry("lastOfV0", (long) (count - 1) / variety * variety)
        .containsEntry("sum", (long) count * (count - 1) / 2);
  }

  @Test
  void sketchesInTheInputMergeAndAFalseOneIsRejected() throws IOException {
    String data =
        Stream.of("a", "b", "a")
                .map(
                    value -> {
                      HllSketch hll = new HllSketch();
                      hll.update(value);
                      UpdateSketch theta = UpdateSketch.builder().build();
                      theta.update(value);
                      Base64.Encoder base64 = Base64.getEncoder();
                      return "{'ts':1,'h':'%s','t':'%s'}\n"
                          .formatted(
                              base64.encodeToString(hll.toCompactByteArray()),
                              base64.encodeToString(theta.compact().toByteArray()));
                    })
                .collect(Collectors.joining())
            + "{'ts':1,'h':'AgEH'}\n{'ts':1,'t':'AgMDAAAazJP///9/AACAPw=='}";

    Stored stored =
        stored(
            "'granularitySpec':{},'metricsSpec':[{'type':'HLLSketchMerge','name':'hll','fieldName':'h'},{'type':'thetaSketch','name':'theta','fieldName':'t','isInputThetaSketch':true}]",
            data);

    assertThat(stored.rows())
        .singleElement()
        .satisfies(
            row ->
                assertThat(List.of(Math.round((Double) row.get("hll")), row.get("theta")))
                    .containsExactly(2L, 2.0));
    assertThat(stored.rejects())
        .hasSize(2)
        .allMatch(reject -> reject.contains("is not a serialized"));
  }

  @Test
  void aHistogramTakesSpeltNumbersAndSerializedHistograms() throws IOException {
    ApproximateHistogram two = new ApproximateHistogram(50);
    two.offer(1);
    two.offer(2);
    String data =
        "{'ts':1,'v':'%s'} {'ts':1,'v':'$1,200'} {'ts':1,'v':'30d'}"
            .formatted(Base64.getEncoder().encodeToString(two.toBytes()));

    Stored stored =
        stored(
            "'granularitySpec':{'rollup':true},'metricsSpec':[{'type':'approxHistogramFold','name':'h','fieldName':'v'}]",
            data);

    assertThat(stored.lines()).containsExactly("{__time=1, h=3}");
    assertThat(stored.rejects()).singleElement().asString().contains("30d");
  }

  private static Stored stored(String schema, String data) throws IOException {
    String spec = Ingested.spec(Ingested.JSON, schema);
    Path file =
        Files.writeString(
            Files.createTempFile(Path.of("target"), "events", ".json"), Ingested.json(data));
    try {
      return Stored.of(CompiledSpec.read(spec, Path.of("")).pipeline(), file);
    } finally {
      Files.delete(file);
    }
  }
}
