package io.millrace.edge;

import com.google.common.base.Ascii;
import io.millrace.fleet.settings.Authorization;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * The API's credentials: a folder with the files {@code write}, {@code read} and {@code push}, each
 * holding tokens, one to a line. They are read for each request, so a change needs no restart.
 */
record Tokens(Path folder) {
  private static final int MIN_LENGTH = 16;

  /** What a token allows. Whoever may write may do all. */
  enum Role {
    WRITE,
    READ,
    PUSH
  }

  /** Refuses a folder that would let nobody in, or let in a guesser. */
  void check() {
    List<String> all = Arrays.stream(Role.values()).flatMap(role -> of(role).stream()).toList();
    if (all.isEmpty()) {
      throw new IllegalStateException(
          folder + " needs a file named write or read, with a token in it");
    }
    if (all.stream().anyMatch(token -> token.length() < MIN_LENGTH)) {
      throw new IllegalStateException(
          "each token in " + folder + " needs at least " + MIN_LENGTH + " characters");
    }
  }

  /**
   * The role that an Authorization header proves: a bearer token, or one as any user's password.
   */
  Optional<Role> roleOf(@Nullable String authorization) {
    String offered =
        Authorization.bearer(authorization)
            .or(
                () ->
                    Authorization.basic(authorization)
                        .map(login -> StringUtils.substringAfter(login, ":")))
            .orElse("");
    return Arrays.stream(Role.values())
        .filter(
            role ->
                of(role).stream()
                    .anyMatch(
                        token ->
                            token.length() >= MIN_LENGTH && Authorization.matches(offered, token)))
        .findFirst();
  }

  private List<String> of(Role role) {
    try {
      return Files.readAllLines(folder.resolve(Ascii.toLowerCase(role.name()))).stream()
          .map(String::strip)
          .filter(line -> !line.isEmpty())
          .toList();
    } catch (NoSuchFileException e) {
      return List.of();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
