package io.millrace.format.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.ObjectCodec;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.io.IOContext;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.core.json.UTF8StreamJsonParser;
import com.fasterxml.jackson.core.sym.ByteQuadsCanonicalizer;
import com.google.common.base.Utf8;
import com.google.common.primitives.Bytes;
import io.millrace.event.Field;
import io.millrace.format.SwarBytes;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;

/**
 * Jackson's UTF-8 parser, with what its interface lacks: it can be pointed at another range of its
 * input, it leaves plain strings where they are, and it can take an expected member in one step.
 */
final class RangeJsonParser extends UTF8StreamJsonParser {
  private static final int MAX_DIGITS = 2 * Long.BYTES;
  private static final long[] POWERS_OF_TEN =
      LongStream.iterate(1, power -> 10 * power).limit(Long.BYTES + 1).toArray();
  private static final Map<Integer, Factory> FACTORIES_BY_DEPTH = new ConcurrentHashMap<>();

  /** A member's name as JSON spells it, with its colon. */
  static final class Name {
    private final long[] words;
    private final long lastMask;
    private final int length;

    /** The most that trying it can look at, but for a string's text. */
    private final int lookAhead;

    Name(SerializedString name) {
      byte[] spelt = Bytes.concat(new byte[] {'"'}, name.asQuotedUTF8(), new byte[] {'"', ':'});
      length = spelt.length;
      words = new long[(length + Long.BYTES - 1) / Long.BYTES];
      byte[] padded = Arrays.copyOf(spelt, Long.BYTES * words.length);
      Arrays.setAll(words, i -> SwarBytes.at(padded, Long.BYTES * i));
      lastMask = -1L >>> (Byte.SIZE * (padded.length - length));
      lookAhead = padded.length + MAX_DIGITS + Long.BYTES;
    }

    private boolean isAt(byte[] input, int at) {
      int last = words.length - 1;
      long differences = (SwarBytes.at(input, at + Long.BYTES * last) & lastMask) ^ words[last];
      for (int i = 0; i < last; i++) {
        differences |= SwarBytes.at(input, at + Long.BYTES * i) ^ words[i];
      }
      return differences == 0;
    }
  }

  private RangeJsonParser(
      IOContext context, int features, ByteQuadsCanonicalizer names, byte[] input) {
    super(context, features, null, (ObjectCodec) null, names, input, 0, input.length, 0, false);
  }

  static RangeJsonParser of(byte[] input, Map<Feature, Boolean> features, int maxDepth) {
    RangeJsonParser parser =
        FACTORIES_BY_DEPTH.computeIfAbsent(maxDepth, Factory::new).parserOf(input);
    // Python writes NaN and Infinity bare.
    parser.enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS.mappedFeature());
    features.forEach(parser::configure);
    return parser;
  }

  /** May be called only between top-level values. */
  void aim(int from, int to) {
    _inputPtr = from;
    _inputEnd = to;
  }

  int position() {
    return _inputPtr;
  }

  /** Reads the current string token into a field. */
  void readString(Field field) throws IOException {
    int end = _tokenIncomplete ? plainEnd(_inputPtr) : -1;
    if (end < 0) {
      field.set(getText());
    } else {
      field.setText(_inputBuffer, _inputPtr, end - _inputPtr);
      _inputPtr = end + 1;
      _tokenIncomplete = false;
    }
  }

  /**
   * Reads the next member of an object if it has this name, and a plain string or a short whole
   * number. Otherwise it moves nothing, so whatever is unusual or wrong is left to Jackson.
   */
  boolean readMember(Name name, Field field) {
    byte[] input = _inputBuffer;
    int at = _inputPtr;
    if (_tokenIncomplete
        || at + name.lookAhead > input.length
        || _parsingContext.getDupDetector() != null) {
      return false;
    }
    if (_currToken != JsonToken.START_OBJECT) {
      if (input[at++] != ',') {
        return false;
      }
      at += input[at] == ' ' ? 1 : 0;
    }
    if (!name.isAt(input, at)) {
      return false;
    }
    at += name.length;
    at += input[at] == ' ' ? 1 : 0;
    int end = input[at] == '"' ? readPlainString(at + 1, field) : readWhole(at, field);
    if (end < 0) {
      return false;
    }
    _inputPtr = end;
    _currToken = JsonToken.VALUE_NULL;
    boolean unused = _parsingContext.expectComma();
    return true;
  }

  /** Broken events can come by the million, and nobody sees their stack traces. */
  @Override
  protected JsonParseException _constructReadException(String message, JsonLocation at) {
    return new JsonParseException(this, message, at) {
      private static final long serialVersionUID = 1;

      @Override
      public synchronized Throwable fillInStackTrace() {
        return this;
      }
    };
  }

  private int readPlainString(int from, Field field) {
    int end = plainEnd(from);
    if (end >= 0) {
      field.setText(_inputBuffer, from, end - from);
    }
    return end < 0 ? end : end + 1;
  }

  /** Returns where it ends, or -1. */
  private int readWhole(int from, Field field) {
    byte[] input = _inputBuffer;
    int first = input[from] == '-' ? from + 1 : from;
    long value = 0;
    int at = first;
    for (int digits = Long.BYTES; digits == Long.BYTES && at - first < MAX_DIGITS; at += digits) {
      long word = SwarBytes.at(input, at);
      digits = SwarBytes.leadingDigits(word);
      value = value * POWERS_OF_TEN[digits] + SwarBytes.valueOfDigits(word, digits);
    }
    if (at == first
        || at >= _inputEnd
        || (input[at] != ',' && input[at] != '}')
        || (input[first] == '0' && at - first > 1)) {
      return -1;
    }
    field.setLong(first == from ? value : -value);
    return at;
  }

  /**
   * The closing quote of a string that is valid UTF-8 as it stands, or -1 to leave it to Jackson.
   */
  private int plainEnd(int from) {
    byte[] input = _inputBuffer;
    long seen = 0;
    for (int at = from; at < _inputEnd && at + Long.BYTES <= input.length; at += Long.BYTES) {
      long word = SwarBytes.at(input, at);
      long stops =
          SwarBytes.equal(word, '"') | SwarBytes.equal(word, '\\') | SwarBytes.below(word, ' ');
      seen |= word;
      if (stops != 0) {
        int end = at + SwarBytes.first(stops);
        boolean plain =
            end < _inputEnd
                && input[end] == '"'
                && ((seen & SwarBytes.HIGH_BITS) == 0
                    || Utf8.isWellFormed(input, from, end - from));
        return plain ? end : -1;
      }
    }
    return -1;
  }

  private static final class Factory extends JsonFactory {
    private static final long serialVersionUID = 1;

    Factory(int maxDepth) {
      super(
          new JsonFactoryBuilder()
              .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxNestingDepth(maxDepth).build()));
    }

    RangeJsonParser parserOf(byte[] input) {
      return new RangeJsonParser(
          _createContext(_createContentReference(input), true),
          _parserFeatures,
          _byteSymbolCanonicalizer.makeChild(_factoryFeatures),
          input);
    }
  }
}
