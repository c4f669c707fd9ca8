package io.millrace.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;

/** A self-signed certificate and its key, in PEM. */
record Certificates(Path certificate, Path key) {
  static final String PASSWORD = "changeit";

  /** It is for a host of that name, and so not for 127.0.0.1. */
  static Certificates make(Path folder, String name) throws IOException, InterruptedException {
    String command =
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
            + " -subj /CN=%1$s -addext subjectAltName=DNS:%1$s -out %1$s.crt -keyout %1$s.key";
    ProcessBuilder openssl =
        new ProcessBuilder(command.formatted(name).split(" ")).directory(folder.toFile());
    assertThat(Checkout.start(openssl, "openssl").waitFor()).as("see target/logs").isZero();
    return new Certificates(folder.resolve(name + ".crt"), folder.resolve(name + ".key"));
  }

  /** A PKCS #12 store that trusts it. */
  Path trustStore() throws IOException, GeneralSecurityException {
    Path file = Path.of(certificate + ".p12");
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null);
    try (InputStream in = Files.newInputStream(certificate);
        OutputStream out = Files.newOutputStream(file)) {
      store.setCertificateEntry(
          "ca", CertificateFactory.getInstance("X.509").generateCertificate(in));
      store.store(out, PASSWORD.toCharArray());
    }
    return file;
  }
}
