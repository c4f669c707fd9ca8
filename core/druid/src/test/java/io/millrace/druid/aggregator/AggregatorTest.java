package io.millrace.druid.aggregator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.common.collect.Lists;
import io.millrace.columns.Aggregate;
import io.millrace.columns.Aggregated;
import io.millrace.columns.Aggregators;
import io.millrace.columns.Items;
import io.millrace.columns.Json;
import io.millrace.columns.NestedValue;
import io.millrace.columns.NumberColumn;
import io.millrace.columns.StateColumn;
import io.millrace.columns.StoredColumn;
import io.millrace.columns.ValueType;
import io.millrace.sketch.SketchSettings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AggregatorTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      HLLSketchMerge              | {'type':'Hll','lgK':12,'target':'HLL_4','utf8':true}
      thetaSketch                 | {'type':'Theta','size':16384}
      quantilesDoublesSketchMerge | {'type':'Quantiles','k':128}
      hyperUnique                 | {'type':'HyperUnique'}
      approxHistogramFold         | {'type':'Histogram','resolution':50,'buckets':7,'lower':'-Infinity','upper':9.5}
      stringLast                  | {'type':'Pick','last':true,'values':'STRING','maxBytes':1024}
      expression                  | {'type':'Reduction','fields':['a'],'accumulator':'s','initial':'0','fold':'s+a','combine':'s+m','foldsNulls':true}
      """)
  void settingsThatWereStoredAreReadAndWrittenAlike(String combining, String stored) {
    Aggregate settings = read(stored);

    assertThat(new String(Json.write(settings), UTF_8)).isEqualTo(stored.replace('\'', '"'));
    assertThat(settings.combining().get("type").asText()).isEqualTo(combining);
    assertThat(Aggregators.byType().get(combining).settings()).contains(settings.getClass());
  }

  @Test
  void unknownSettingsAreAnErrorThatNamesThem() {
    assertThatThrownBy(() -> read("{'type':'Kll','k':200}"))
        .hasMessageContaining("unknown aggregator \"Kll\"");
  }

  @Provide
  Arbitrary<SketchSettings> distinctCounts() {
    return Arbitraries.of(
        new HllAggregator.Hll(12, "HLL_8", false),
        new ThetaAggregator.Theta(1 << 12),
        new HyperUniqueAggregator.HyperUnique());
  }

  @Property(seed = "1", tries = 60)
  void aDistinctCountIgnoresRepeatsInAnyMerge(
      @ForAll("distinctCounts") SketchSettings settings,
      @ForAll @IntRange(min = 1, max = 5_000) int values,
      @ForAll long seed) {
    StateColumn merged =
        merged(
            settings,
            3 * values,
            seed,
            (states, event) -> states.add(Items.Kind.TEXT, ("v" + event % values).getBytes(UTF_8)));

    assertThat(summary(settings, merged)).isCloseTo(values, withinPercentage(8));
  }

  @Property(seed = "2", tries = 40)
  void aDistributionCountsEachValueInAnyMerge(
      @ForAll boolean quantiles,
      @ForAll @IntRange(min = 1, max = 5_000) int values,
      @ForAll long seed) {
    SketchSettings settings =
        quantiles
            ? new QuantilesAggregator.Quantiles(128)
            : new HistogramAggregator.Histogram(50, 7, -1e9f, 1e9f);

    StateColumn merged =
        merged(
            settings,
            values,
            seed,
            (states, event) -> states.add(Items.Kind.DOUBLE, Double.BYTES).putDouble(event));

    assertThat(summary(settings, merged)).isEqualTo(values);
  }

  @Property(seed = "3", tries = 50)
  void theFirstOrLastEventWinsInAnyMergeAndItsPlaceBreaksTies(
      @ForAll boolean last, @ForAll @IntRange(min = 1, max = 500) int events, @ForAll long seed) {
    Aggregate pick = new PickAggregator.Pick(last, ValueType.LONG, 0);

    StateColumn merged =
        merged(
            pick,
            events,
            seed,
            (states, event) ->
                PickAggregator.add(states, Items.Kind.LONG, event / 10, event, Long.BYTES)
                    .putLong(event));

    assertThat(((NumberColumn) pick.finish("m", merged)).values()[0])
        .isEqualTo(last ? events - 1 : 0);
  }

  @Property(seed = "4", tries = 20)
  void anExpressionFoldsEachEventOnceInAnyMerge(
      @ForAll @IntRange(min = 1, max = 2_000) int events, @ForAll long seed) {
    Aggregate squares =
        new ExpressionAggregator.Reduction(List.of("a"), "s", "0", "s + a * a", "s + m", true);

    StateColumn merged =
        merged(
            squares,
            events,
            seed,
            (states, event) ->
                states.add(Items.Kind.TEXT, NestedValue.encode(List.of((long) event), false)));

    assertThat(((NumberColumn) squares.finish("m", merged)).values()[0])
        .isEqualTo(LongStream.range(0, events).map(a -> a * a).sum());
  }

  @Test
  void bytesThatAreNoSketchAreRefusedByItsName() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new ThetaAggregator.Theta(16).checked("plain text".getBytes(UTF_8)))
        .withMessage("not a thetaSketch");
  }

  @Test
  void anHllSketchOfNothingShowsAsNullAndAThetaSketchAsZero() {
    Aggregated.Sketch empty = new Aggregated.Sketch(new byte[0]);

    assertThat(Aggregators.ofColumn("HLLSketch").orElseThrow().shown(empty)).isNull();
    assertThat(Aggregators.ofColumn("thetaSketch").orElseThrow().shown(empty)).isEqualTo(0.0);
  }

  private static Aggregate read(String json) {
    return Json.read(json.replace('\'', '"').getBytes(UTF_8), Aggregate.class);
  }

  /** One row of all the events, shuffled, and compacted now and then as roll-up would. */
  private static StateColumn merged(
      Aggregate settings, int events, long seed, ObjIntConsumer<StateColumn.Builder> feeder) {
    Random random = new Random(seed);
    List<Integer> order = new ArrayList<>(IntStream.range(0, events).boxed().toList());
    Collections.shuffle(order, random);
    StateColumn.Builder all = new StateColumn.Builder().startRow(0);
    for (List<Integer> some : Lists.partition(order, 1 + random.nextInt(events))) {
      StateColumn.Builder part = new StateColumn.Builder().startRow(0);
      some.forEach(event -> feeder.accept(part, event));
      all.addRow(settings.compact("m", part.build(1)), 0);
    }
    return settings.compact("m", all.build(1));
  }

  private static double summary(SketchSettings settings, StateColumn column) {
    return settings
        .read(((StoredColumn.Sketches) settings.store("m", column)).rows().apply(0))
        .summary()
        .doubleValue();
  }
}
