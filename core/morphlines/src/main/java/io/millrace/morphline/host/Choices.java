package io.millrace.morphline.host;

import com.typesafe.config.Config;
import java.util.List;
import org.kitesdk.morphline.base.Configs;

/** Reads a parameter whose value is one of a few words. */
public final class Choices {
  private Choices() {}

  /** The constants are spelt as configs spell them. */
  public static <E extends Enum<E>> E of(
      Configs parameters, Config config, String name, E fallback) {
    String written = parameters.getString(config, name, fallback.name());
    List<E> choices = List.of(fallback.getDeclaringClass().getEnumConstants());
    return choices.stream()
        .filter(each -> each.name().equals(written))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "invalid choice `" + written + "` for " + name + "; choose from " + choices));
  }
}
