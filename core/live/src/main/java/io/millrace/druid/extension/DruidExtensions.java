package io.millrace.druid.extension;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import com.google.common.base.Suppliers;
import io.millrace.druid.expression.DruidLibrary;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.druid.guice.BuiltInTypesModule;
import org.apache.druid.guice.DruidSecondaryModule;
import org.apache.druid.jackson.DefaultObjectMapper;
import org.apache.druid.math.expr.ExprMacroTable;
import org.apache.druid.query.aggregation.datasketches.hll.HllSketchModule;
import org.apache.druid.query.aggregation.datasketches.hll.sql.HllPostAggExprMacros;
import org.apache.druid.query.aggregation.datasketches.kll.KllSketchModule;
import org.apache.druid.query.aggregation.datasketches.quantiles.DoublesSketchModule;
import org.apache.druid.query.aggregation.datasketches.theta.SketchModule;
import org.apache.druid.query.aggregation.datasketches.theta.oldapi.OldApiSketchModule;
import org.apache.druid.query.aggregation.datasketches.theta.sql.ThetaPostAggMacros;
import org.apache.druid.query.aggregation.datasketches.tuple.ArrayOfDoublesSketchModule;
import org.apache.druid.query.aggregation.histogram.ApproximateHistogramDruidModule;
import org.apache.druid.query.aggregation.histogram.ApproximateHistogramFoldingSerde;
import org.apache.druid.query.aggregation.histogram.FixedBucketsHistogramSerde;
import org.apache.druid.query.aggregation.stats.DruidStatsModule;
import org.apache.druid.query.aggregation.variance.VarianceSerde;

/** DataSketches, histograms and variance. Nothing of them is loaded until it is asked for. */
public final class DruidExtensions {
  private static final Supplier<ObjectMapper> MAPPER =
      Suppliers.memoize(() -> extended(DruidLibrary.mapper().copy()));

  private DruidExtensions() {}

  /** Knows their aggregators. Once it has been asked for, Druid's library opens their columns. */
  public static ObjectMapper mapper() {
    return MAPPER.get();
  }

  /** The same for another format than JSON. */
  public static ObjectMapper mapper(JsonFactory format) {
    ObjectMapper mapper = new DefaultObjectMapper(format, null);
    format.setCodec(mapper);
    return extended(mapper.registerModules(BuiltInTypesModule.getJacksonModulesList()));
  }

  public static List<ExprMacroTable.ExprMacro> macros() {
    return List.of(
        new HllPostAggExprMacros.HLLSketchEstimateExprMacro(),
        new ThetaPostAggMacros.ThetaSketchEstimateExprMacro());
  }

  private static ObjectMapper extended(ObjectMapper mapper) {
    HllSketchModule.registerSerde();
    SketchModule.registerSerde();
    DoublesSketchModule.registerSerde();
    KllSketchModule.registerSerde();
    ArrayOfDoublesSketchModule.registerSerde();
    OlderSerde.register(new ApproximateHistogramFoldingSerde());
    OlderSerde.register(new FixedBucketsHistogramSerde());
    OlderSerde.register(new VarianceSerde());
    Stream.of(
            new HllSketchModule(),
            new SketchModule(),
            new OldApiSketchModule(),
            new DoublesSketchModule(),
            new KllSketchModule(),
            new ArrayOfDoublesSketchModule(),
            new ApproximateHistogramDruidModule(),
            new DruidStatsModule())
        .forEach(module -> mapper.registerModules(module.getJacksonModules()));
    mapper.registerSubtypes(new NamedType(Variance.class, "variance"));
    // Window queries answer in frames, which every Broker reads in their first form.
    DruidSecondaryModule.attachWireTransferables(mapper, Map.of(), true);
    return mapper;
  }
}
