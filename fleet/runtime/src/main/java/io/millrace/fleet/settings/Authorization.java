package io.millrace.fleet.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.io.BaseEncoding;
import java.security.MessageDigest;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads HTTP's header of that name. */
public final class Authorization {
  private Authorization() {}

  public static Optional<String> bearer(@Nullable String header) {
    return value("Bearer", header);
  }

  /** The {@code user:password} of a Basic login. */
  public static Optional<String> basic(@Nullable String header) {
    return value("Basic", header)
        .filter(BaseEncoding.base64()::canDecode)
        .map(encoded -> new String(BaseEncoding.base64().decode(encoded), UTF_8));
  }

  /** Takes as long wherever the two differ. */
  public static boolean matches(String offered, String secret) {
    return MessageDigest.isEqual(offered.getBytes(UTF_8), secret.getBytes(UTF_8));
  }

  private static Optional<String> value(String scheme, @Nullable String header) {
    List<String> words =
        Splitter.on(' ').omitEmptyStrings().splitToList(Strings.nullToEmpty(header));
    return words.size() == 2 && words.get(0).equalsIgnoreCase(scheme)
        ? Optional.of(words.get(1))
        : Optional.empty();
  }
}
