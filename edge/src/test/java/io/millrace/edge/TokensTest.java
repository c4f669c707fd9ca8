package io.millrace.edge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullAndEmptySource;
import org.junit.jupiter.params.provider.ValueSource;

class TokensTest {
  private static final String TOKEN = "0123456789abcdef";

  @TempDir Path folder;

  @Test
  void aTokenCountsAsABearerOrAsAnyUsersPassword() throws IOException {
    Files.writeString(folder.resolve("read"), "\r\nanother-token-of-16\r\n  " + TOKEN + " \r\n");
    String basic = Base64.getEncoder().encodeToString(("anyone:" + TOKEN).getBytes(UTF_8));

    assertThat(roleOf("bearer  " + TOKEN)).contains(Tokens.Role.READ);
    assertThat(roleOf("Basic " + basic)).contains(Tokens.Role.READ);
  }

  @ParameterizedTest
  @NullAndEmptySource
  @ValueSource(
      strings = {
        TOKEN,
        "Bearer",
        "Bearer short",
        "Bearer " + TOKEN + "0",
        "Basic %%%",
        "Digest " + TOKEN
      })
  void nothingElseProvesARole(String header) throws IOException {
    Files.writeString(folder.resolve("write"), TOKEN + "\n\nshort\n");

    assertThat(roleOf(header)).isEmpty();
  }

  @Test
  void aChangeNeedsNoRestartAndTheWidestRoleWins() throws IOException {
    Tokens tokens = new Tokens(folder);
    Files.writeString(folder.resolve("push"), TOKEN);
    assertThat(tokens.roleOf("Bearer " + TOKEN)).contains(Tokens.Role.PUSH);

    Files.writeString(folder.resolve("write"), TOKEN);

    assertThat(tokens.roleOf("Bearer " + TOKEN)).contains(Tokens.Role.WRITE);
  }

  @Test
  void aFolderWithNoTokenOrAShortOneIsRefusedWithoutShowingIt() throws IOException {
    assertThatIllegalStateException()
        .isThrownBy(new Tokens(folder)::check)
        .withMessageContaining("needs a file named write or read");

    Files.writeString(folder.resolve("write"), TOKEN + "\nsesame");

    assertThatIllegalStateException()
        .isThrownBy(new Tokens(folder)::check)
        .withMessageContaining("at least 16 characters")
        .withMessageNotContaining("sesame");
  }

  private Optional<Tokens.Role> roleOf(String header) {
    return new Tokens(folder).roleOf(header);
  }
}
