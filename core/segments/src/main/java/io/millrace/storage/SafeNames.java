package io.millrace.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.hash.Hashing;
import java.util.regex.Pattern;

/** Names that users chose, made safe for folders, object keys and Kafka groups. */
public final class SafeNames {
  private static final Pattern UNSAFE = Pattern.compile("[^a-zA-Z0-9._-]|^\\.");
  private static final int MAX_LENGTH = 80;

  private SafeNames() {}

  /** A plain name stays as it is. Any other is cut down, and made unique by a hash. */
  public static String of(String name) {
    String safe = Ascii.truncate(UNSAFE.matcher(name).replaceAll("_"), MAX_LENGTH, "");
    if (safe.equals(name)) {
      return name;
    }
    return safe + "-" + Hashing.sha256().hashString(name, UTF_8).toString().substring(0, 16);
  }
}
