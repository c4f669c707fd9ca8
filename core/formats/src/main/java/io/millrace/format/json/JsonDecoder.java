package io.millrace.format.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.SerializedString;
import io.millrace.columns.ExactIntegers;
import io.millrace.columns.NumberText;
import io.millrace.event.BadEventException;
import io.millrace.event.Decoder;
import io.millrace.event.Event;
import io.millrace.event.Field;
import io.millrace.event.Slot;
import io.millrace.format.Lines;
import io.millrace.format.SchemaRegistryClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads JSON objects: one to a line, several to a line, spread over lines, or in an array.
 *
 * <p>A broken object is rejected with the rest of its line and the lines indented under it.
 */
final class JsonDecoder implements Decoder {
  private static final int MAX_REMEMBERED_KEYS = 10_000;

  private final JsonFormat format;
  private final byte[] input;
  private final Event event;
  private final Listener listener;
  private final int maxDepth;
  private final Field unread = new Field("");
  private Keys topLevel;
  private RangeJsonParser parser;

  /** The keys that have been met in the objects at one place. */
  private static final class Keys {
    final Function<String, @Nullable Slot> slots;
    final Map<String, Key> byName = new HashMap<>();
    final Key objectStart = new Key("", null);

    Keys(Function<String, @Nullable Slot> slots) {
      this.slots = slots;
    }
  }

  /** A key, and the one that last followed it. Events mostly repeat their order of keys. */
  private static final class Key {
    final SerializedString name;
    final RangeJsonParser.Name spelling;
    final @Nullable Slot slot;
    final @Nullable Keys inner;
    Key next = this;

    Key(String name, @Nullable Slot slot) {
      this.name = new SerializedString(name);
      spelling = new RangeJsonParser.Name(this.name);
      this.slot = slot;
      inner = slot != null && slot.isBranch() ? new Keys(slot::child) : null;
    }
  }

  JsonDecoder(JsonFormat format, byte[] input, int maxDepth, Event event, Listener listener) {
    this.format = format;
    this.input = input;
    this.maxDepth = maxDepth;
    this.event = event;
    this.listener = listener;
    topLevel = new Keys(event::find);
    parser = RangeJsonParser.of(input, format.features(), maxDepth);
  }

  @Override
  public void decode(int from, int to) {
    for (int at = skipSeparators(from, to); at < to; at = skipSeparators(at, to)) {
      at = decodeEvent(from, at, to);
    }
  }

  /** Returns where the event ends. */
  private int decodeEvent(int rangeStart, int start, int to) {
    try {
      parser.aim(start, to);
      JsonToken first = parser.nextToken();
      if (first == null) {
        // Only comments were left, and the parser closes itself at the end of its input.
        parser = RangeJsonParser.of(input, format.features(), maxDepth);
        return to;
      }
      if (first != JsonToken.START_OBJECT) {
        return rejectBroken(
            rangeStart, start, to, BadEventException.malformed("not a JSON object"));
      }
      event.clear();
      readFields(topLevel);
    } catch (IOException e) {
      if (parser.getParsingContext().getNestingDepth() > maxDepth) {
        return rejectBroken(rangeStart, start, to, BadEventException.tooDeep(maxDepth));
      }
      String cause =
          input[start] == 0
              ? "it starts with a zero byte, as a schema registry's Avro and Protobuf do"
              : JsonErrors.describe(e);
      return rejectBroken(rangeStart, start, to, BadEventException.malformed("not JSON: " + cause));
    } catch (BadEventException e) {
      topLevel = new Keys(event::find);
      return rejectBroken(rangeStart, start, to, e);
    }
    int end = parser.position();
    listener.offer(start, end);
    return end;
  }

  private void readFields(Keys keys) throws IOException {
    for (Key key = nextKey(keys, keys.objectStart); key != null; key = nextKey(keys, key)) {
      JsonToken token = parser.nextToken();
      Slot slot = key.slot;
      if (key.inner != null && token == JsonToken.START_OBJECT) {
        readFields(key.inner);
      } else if (slot == null || key.inner != null) {
        parser.skipChildren();
      } else {
        read(token, slot.field);
        slot.filled();
      }
    }
  }

  private void read(JsonToken token, Field field) throws IOException {
    if (token == JsonToken.VALUE_STRING) {
      parser.readString(field);
    } else if (token == JsonToken.VALUE_NUMBER_INT && fitsLong()) {
      field.setLong(parser.getLongValue());
    } else if (token == JsonToken.VALUE_NUMBER_FLOAT) {
      field.setDouble(parser.getDoubleValue());
      if (!Double.isFinite(field.doubleValue())) {
        field.set(readNotFinite());
      }
    } else {
      field.set(readValue(token));
    }
  }

  /** Takes the plain members that come as they did last time, and returns the key of any other. */
  private @Nullable Key nextKey(Keys keys, Key last) throws IOException {
    Key previous = last;
    for (Key key = last.next; key != keys.objectStart && key.inner == null; key = key.next) {
      if (!parser.readMember(key.spelling, key.slot == null ? unread : key.slot.field)) {
        break;
      }
      if (key.slot != null) {
        key.slot.filled();
      }
      previous = key;
    }
    if (parser.nextFieldName(previous.next.name) && previous.next != keys.objectStart) {
      return previous.next;
    }
    if (parser.currentToken() != JsonToken.FIELD_NAME) {
      return null;
    }
    String name = parser.currentName();
    Key key = keys.byName.get(name);
    if (key == null) {
      key = new Key(name, keys.slots.apply(name));
      if (keys.byName.size() == MAX_REMEMBERED_KEYS) {
        return key;
      }
      keys.byName.put(name, key);
    }
    previous.next = key;
    return key;
  }

  /** A number that is too large for a double keeps its digits. NaN and Infinity have none. */
  private @Nullable String readNotFinite() throws IOException {
    return NumberText.hasDigit(parser.getText()) ? parser.getText() : null;
  }

  private boolean fitsLong() throws IOException {
    return parser.getNumberType() != JsonParser.NumberType.BIG_INTEGER;
  }

  /** Builds the objects that Druid would, but for an integer that a long cannot hold. */
  private @Nullable Object readValue(JsonToken token) throws IOException {
    return switch (token) {
      case VALUE_TRUE -> true;
      case VALUE_FALSE -> false;
      case VALUE_STRING -> parser.getText();
      case VALUE_NUMBER_FLOAT ->
          Double.isFinite(parser.getDoubleValue())
              ? Double.valueOf(parser.getDoubleValue())
              : readNotFinite();
      case VALUE_NUMBER_INT -> ExactIntegers.read(parser);
      case START_ARRAY -> {
        List<@Nullable Object> list = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          list.add(readValue(parser.currentToken()));
        }
        yield list;
      }
      case START_OBJECT -> {
        Map<String, @Nullable Object> object = new LinkedHashMap<>();
        while (parser.nextToken() != JsonToken.END_OBJECT) {
          object.put(parser.currentName(), readValue(parser.nextToken()));
        }
        yield object;
      }
      default -> null;
    };
  }

  /** Passes over what may stand between events, such as an array's brackets and commas. */
  private int skipSeparators(int from, int to) {
    int at = from;
    while (at < to && input[at] != '{') {
      int next = Lines.skipBlank(input, Lines.skipByteOrderMark(input, at, to), to);
      if (next > at) {
        at = next;
      } else if (hasRegistryPrefix(at, to)) {
        at += SchemaRegistryClient.PREFIX_BYTES;
      } else if (input[at] == ',' || input[at] == ']' || opensEvents(at, to)) {
        at++;
      } else {
        break;
      }
    }
    return at;
  }

  /**
   * Confluent's serializer puts a zero and a schema's id first. JSON needs no schema to be read.
   */
  private boolean hasRegistryPrefix(int at, int to) {
    if (input[at] != 0) {
      return false;
    }
    int json = Lines.skipBlank(input, at + SchemaRegistryClient.PREFIX_BYTES, to);
    return json < to && (input[json] == '{' || opensEvents(json, to));
  }

  private boolean opensEvents(int at, int to) {
    int next = Lines.skipBlank(input, at + 1, to);
    return input[at] == '[' && (next == to || input[next] == '{' || input[next] == ']');
  }

  private int rejectBroken(int rangeStart, int start, int to, BadEventException reason) {
    int lineStart = Lines.lastStart(input, rangeStart, start);
    int indent = Lines.skipBlank(input, lineStart, start) - lineStart;
    int end = Lines.end(input, start, to);
    while (end < to) {
      int next = Lines.after(input, end, to);
      int nextEnd = Lines.end(input, next, to);
      int text = Lines.skipBlank(input, next, nextEnd);
      boolean pretty =
          input[start] == '{'
              && Lines.skipBlank(input, start + 1, to) > Lines.end(input, start, to);
      if (!pretty || text == nextEnd || (text - next <= indent && input[text] == '{')) {
        break;
      }
      end = nextEnd;
    }
    listener.onReject(start, end, reason);
    parser = RangeJsonParser.of(input, format.features(), maxDepth);
    return end;
  }
}
