package io.millrace.format.json;

import com.fasterxml.jackson.core.JsonParser;
import io.millrace.chunk.Decoders;
import io.millrace.chunk.Header;
import io.millrace.event.Event;
import io.millrace.event.Flatten;
import io.millrace.format.FlattenSpecs;
import io.millrace.format.TextFormat;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.Pipeline;
import io.millrace.spec.FormatType;
import io.millrace.spec.SpecNode;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** JSON objects. The features relax or tighten Jackson's parser. */
public record JsonFormat(Map<JsonParser.Feature, Boolean> features, Flatten flatten)
    implements TextFormat {
  /** Reads the format {@code json}. */
  public static final class Type implements FormatType {
    @Override
    public String type() {
      return "json";
    }

    @Override
    public Format read(SpecNode spec) {
      spec.accept("keepNullColumns", "assumeNewlineDelimited", "useJsonNodeReader");
      SpecNode listed = spec.get("featureSpec");
      Map<JsonParser.Feature, Boolean> features = new EnumMap<>(JsonParser.Feature.class);
      for (String key : listed.keys()) {
        SpecNode feature = listed.get(key);
        features.put(feature.convert(() -> JsonParser.Feature.valueOf(key)), feature.flag(false));
      }
      return new JsonFormat(features, FlattenSpecs.read(spec));
    }
  }

  @Override
  public Decoders decoders(Pipeline pipeline, Event event) {
    int depth = pipeline.tuning().limits().depth();
    return (input, header, framing, listener) ->
        new JsonDecoder(this, input, depth, event, listener);
  }

  @Override
  public int lastBoundary(Pipeline pipeline, @Nullable Header header, byte[] bytes, int to) {
    return JsonBoundaries.lastBoundary(bytes, 0, to);
  }

  @Override
  public int likelyBoundary(byte[] bytes, int to) {
    return JsonBoundaries.lastLineBoundary(bytes, 0, to);
  }

  @Override
  public boolean hasMediaType(String type) {
    return type.equals("application/json");
  }
}
