package io.millrace.druid.reader;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import com.google.common.base.Suppliers;
import io.millrace.columns.Aggregated;
import io.millrace.columns.Aggregators;
import io.millrace.druid.expression.DruidLibrary;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.druid.segment.data.ObjectStrategy;
import org.apache.druid.segment.serde.ColumnPartSerde;
import org.apache.druid.segment.serde.ComplexColumnPartSerde;
import org.apache.druid.segment.serde.ComplexMetricExtractor;
import org.apache.druid.segment.serde.ComplexMetricSerde;
import org.apache.druid.segment.serde.Serializer;
import org.jspecify.annotations.Nullable;

/**
 * Opens a complex column. One that an extension defines gives its bytes, whether or not the process
 * has loaded that extension for queries. Druid's own registry cannot: it has one class for a type.
 */
final class ComplexPart implements ColumnPartSerde {
  /** Reads columns' descriptions with this class in place of Druid's. */
  static final Supplier<ObjectMapper> MAPPER =
      Suppliers.memoize(
          () -> {
            ObjectMapper mapper = DruidLibrary.mapper().copy();
            mapper.registerSubtypes(new NamedType(ComplexPart.class, "complex"));
            return mapper;
          });

  private static final Pattern BUILT_IN =
      Pattern.compile("json|hyperUnique|preComputedHyperUnique|serializablePair.*");

  private final String type;

  @JsonCreator
  ComplexPart(@JsonProperty("typeName") String type) {
    this.type = type;
  }

  @Override
  public @Nullable Serializer getSerializer() {
    return null;
  }

  @Override
  public Deserializer getDeserializer() {
    if (BUILT_IN.matcher(type).matches() || Aggregators.ofColumn(type).isEmpty()) {
      return ComplexColumnPartSerde.createDeserializer(type).getDeserializer();
    }
    return (buffer, column, config, parent) ->
        new Bytes()
            .deserializeColumn(buffer, column.setHasNulls(true).setComplexTypeName(type), config);
  }

  private final class Bytes extends ComplexMetricSerde {
    @Override
    public String getTypeName() {
      return type;
    }

    @Override
    public ComplexMetricExtractor<?> getExtractor() {
      throw new UnsupportedOperationException("Millrace makes its sketches itself");
    }

    @Override
    @SuppressWarnings("deprecation") // It is abstract, and the reader calls it.
    public ObjectStrategy<Aggregated.Sketch> getObjectStrategy() {
      return new Strategy();
    }
  }

  private static final class Strategy implements ObjectStrategy<Aggregated.Sketch> {
    @Override
    public Class<Aggregated.Sketch> getClazz() {
      return Aggregated.Sketch.class;
    }

    @Override
    public Aggregated.Sketch fromByteBuffer(ByteBuffer buffer, int length) {
      byte[] bytes = new byte[length];
      buffer.get(buffer.position(), bytes);
      return new Aggregated.Sketch(bytes);
    }

    @Override
    public byte[] toBytes(Aggregated.@Nullable Sketch sketch) {
      return sketch == null ? new byte[0] : sketch.bytes();
    }

    @Override
    public int compare(Aggregated.Sketch left, Aggregated.Sketch right) {
      return Arrays.compare(left.bytes(), right.bytes());
    }
  }
}
