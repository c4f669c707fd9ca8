package io.millrace.control.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import io.millrace.catalog.Recency;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Names the streams that a result has only the published rows of, as a form would: NAME=TIME&...
 */
public final class PublishedOnlyHeader {
  public static final String NAME = "Millrace-Published-Only";

  /** Clients limit the size of headers. */
  private static final int MOST = 20;

  private PublishedOnlyHeader() {}

  /** Null if there are none. */
  static @Nullable String write(List<Recency> streams) {
    return Strings.emptyToNull(
        streams.stream()
            .limit(MOST)
            .map(each -> URLEncoder.encode(each.datasource(), UTF_8) + "=" + each.until())
            .collect(Collectors.joining("&")));
  }

  public static List<Recency> read(String value) {
    return Splitter.on('&').withKeyValueSeparator('=').split(value).entrySet().stream()
        .map(each -> new Recency(URLDecoder.decode(each.getKey(), UTF_8), each.getValue()))
        .toList();
  }
}
