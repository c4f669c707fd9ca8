package io.millrace.format;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.ObjectCodec;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.io.IOContext;
import com.fasterxml.jackson.core.json.UTF8StreamJsonParser;
import com.fasterxml.jackson.core.sym.ByteQuadsCanonicalizer;
import com.google.common.base.Utf8;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Jackson's UTF-8 parser, with two things that its interface lacks: it can be pointed at another
 * range of its input, so that one parser serves many records, and it leaves plain strings where
 * they are.
 */
final class RangeJsonParser extends UTF8StreamJsonParser {
  private static final Map<Integer, Factory> FACTORIES_BY_DEPTH = new ConcurrentHashMap<>();

  private RangeJsonParser(
      IOContext context, int features, ByteQuadsCanonicalizer names, byte[] input) {
    super(context, features, null, (ObjectCodec) null, names, input, 0, input.length, 0, false);
  }

  static RangeJsonParser of(byte[] input, Map<Feature, Boolean> features, int maxDepth) {
    RangeJsonParser parser =
        FACTORIES_BY_DEPTH.computeIfAbsent(maxDepth, Factory::new).parserOf(input);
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
    int end = _tokenIncomplete ? plainEnd() : -1;
    if (end < 0) {
      field.set(getText());
    } else {
      field.setText(_inputBuffer, _inputPtr, end - _inputPtr);
      _inputPtr = end + 1;
      _tokenIncomplete = false;
    }
  }

  /**
   * The closing quote of a string that is valid UTF-8 as it stands, or -1 to leave it to Jackson.
   */
  private int plainEnd() {
    byte[] input = _inputBuffer;
    long seen = 0;
    for (int at = _inputPtr; at < _inputEnd && at + Long.BYTES <= input.length; at += Long.BYTES) {
      long word = Words.at(input, at);
      long stops = Words.equal(word, '"') | Words.equal(word, '\\') | Words.below(word, ' ');
      seen |= word;
      if (stops != 0) {
        int end = at + Words.first(stops);
        boolean plain =
            end < _inputEnd
                && input[end] == '"'
                && ((seen & Words.HIGH_BITS) == 0
                    || Utf8.isWellFormed(input, _inputPtr, end - _inputPtr));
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
