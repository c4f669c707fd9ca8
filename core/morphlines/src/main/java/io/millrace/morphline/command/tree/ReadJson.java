package io.millrace.morphline.command.tree;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.morphline.Access;
import io.millrace.morphline.host.BaseReader;
import io.millrace.morphline.host.PluginClasses;
import io.millrace.morphline.host.Site;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.kitesdk.morphline.api.MorphlineRuntimeException;
import org.kitesdk.morphline.api.Record;
import org.kitesdk.morphline.base.Fields;

/** One record for each top-level value, or for each element if the input starts with an array. */
public final class ReadJson extends BaseReader {
  private static final String MIME_TYPE = "json/java+memory";
  private static final Set<String> PLAIN_CLASSES =
      Stream.of(
              JsonNode.class,
              ObjectNode.class,
              Object.class,
              Map.class,
              HashMap.class,
              LinkedHashMap.class,
              TreeMap.class,
              List.class)
          .map(Class::getName)
          .collect(Collectors.toUnmodifiableSet());

  private final ObjectReader reader;
  private final @Nullable PlainJson plain;

  public ReadJson(Site site) {
    super(site);
    JsonFactory factory =
        load("jsonFactory", JsonFactory.class).map(PluginClasses::instantiate).orElse(null);
    Class<?> output = load("outputClass", Object.class).orElse(JsonNode.class);
    reader =
        load("objectMapper", ObjectMapper.class)
            .<ObjectMapper>map(PluginClasses::instantiate)
            .orElseGet(() -> new ObjectMapper(factory))
            .readerFor(output);
    validateArguments();
    boolean customized =
        Stream.of("jsonFactory", "objectMapper", SUPPORTED_MIME_TYPES)
            .anyMatch(getConfig()::hasPath);
    plain = customized || output != JsonNode.class ? null : new PlainJson();
  }

  private <T> Optional<Class<? extends T>> load(String parameter, Class<T> type) {
    String name = getConfigs().getString(getConfig(), parameter, null);
    if (name == null) {
      return Optional.empty();
    }
    if (!PLAIN_CLASSES.contains(name)) {
      site.compilation().require(Access.Kind.CODE, name);
    }
    try {
      return Optional.of(site.compilation().plugins().loadClass(name).asSubclass(type));
    } catch (ClassNotFoundException e) {
      throw new IllegalArgumentException(parameter + ": class not found: " + name, e);
    }
  }

  @Override
  protected boolean doProcess(Record input) {
    JsonNode message =
        plain != null && input.getFirstValue(Fields.ATTACHMENT_BODY) instanceof byte[] bytes
            ? plain.read(bytes)
            : null;
    return message != null ? emit(input, message, MIME_TYPE) : super.doProcess(input);
  }

  @Override
  protected boolean doProcess(Record input, InputStream stream) throws IOException {
    if (input.getFirstValue(Fields.ATTACHMENT_BODY) instanceof byte[] bytes) {
      return read(input, bytes);
    }
    try (JsonParser parser = reader.createParser(stream)) {
      return new Values(input, parser).read();
    }
  }

  /** After a value that is not JSON, goes on at the next line that opens an object. */
  private boolean read(Record input, byte[] bytes) throws IOException {
    int from = 0;
    while (true) {
      try (JsonParser parser = reader.createParser(bytes, from, bytes.length - from)) {
        Values values = new Values(input, parser);
        try {
          return values.read();
        } catch (JsonProcessingException e) {
          if (values.inArrays || values.end < 0) {
            throw e;
          }
          int start = from + (int) values.end;
          while (start < bytes.length && bytes[start] >= 0 && bytes[start] <= ' ') {
            start++;
          }
          from = nextObjectLine(bytes, start);
          reject(
              input,
              new String(bytes, start, from - start, UTF_8).strip(),
              new MorphlineRuntimeException("not JSON: " + e.getOriginalMessage()));
        }
      }
    }
  }

  private static int nextObjectLine(byte[] bytes, int start) {
    for (int i = start + 1; i < bytes.length; i++) {
      if (bytes[i] == '{' && (bytes[i - 1] == '\n' || bytes[i - 1] == '\r')) {
        return i;
      }
    }
    return bytes.length;
  }

  private final class Values {
    private final Record input;
    private final JsonParser parser;
    private boolean inArrays;

    /** How many bytes the good values took; negative in an encoding other than UTF-8. */
    private long end;

    Values(Record input, JsonParser parser) {
      this.input = input;
      this.parser = parser;
    }

    boolean read() throws IOException {
      end = parser.currentLocation().getByteOffset();
      JsonToken token = parser.nextToken();
      inArrays = token == JsonToken.START_ARRAY;
      for (; token != null; token = parser.nextToken()) {
        boolean isBracket =
            token == JsonToken.END_ARRAY
                || (inArrays
                    && token == JsonToken.START_ARRAY
                    && parser.getParsingContext().getParent().inRoot());
        if (!isBracket) {
          Object value = reader.readValue(parser);
          end = parser.currentLocation().getByteOffset();
          if (!emit(input, value, MIME_TYPE)) {
            return false;
          }
        }
      }
      return true;
    }
  }
}
