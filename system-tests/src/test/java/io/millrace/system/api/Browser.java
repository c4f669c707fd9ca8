package io.millrace.system.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.millrace.system.fixtures.Checkout;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/**
 * Headless Chromium from the PATH, which is worked by keyboard alone and can reach only this
 * machine.
 */
final class Browser implements AutoCloseable {
  private static final int MAX_TABS = 60;

  final ChromeDriver driver;

  Browser() {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(program("chromium"))
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--disable-dev-shm-usage",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--hide-scrollbars",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(program("chromedriver"))
                .build(),
            options);
    resize(1280, 800);
  }

  void resize(int width, int height) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
  }

  /** Tabs to a link or button, and presses Enter. */
  void press(String name) {
    reach(name).sendKeys(Keys.ENTER);
  }

  /** Tabs to a field, and pastes over what it holds. */
  void paste(String name, String text) {
    reach(name).sendKeys(Keys.chord(Keys.CONTROL, "a"));
    driver.executeCdpCommand("Input.insertText", Map.of("text", text));
  }

  /** The control with this label or text, once Tab has led to it. */
  WebElement reach(String name) {
    By named =
        By.xpath(
            "//*[self::a or self::button or self::textarea][normalize-space()='%1$s' or @aria-label='%1$s'] | //label[normalize-space(text())='%1$s']/*"
                .formatted(name));
    Checkout.eventually(name).until(() -> !driver.findElements(named).isEmpty());
    for (int tabs = 0; tabs < MAX_TABS; tabs++) {
      WebElement focused = driver.switchTo().activeElement();
      if (driver.findElements(named).contains(focused)) {
        return focused;
      }
      new Actions(driver).sendKeys(Keys.TAB).perform();
    }
    throw new AssertionError("Tab does not reach " + name);
  }

  /** Waits for a part of the page to show some words. */
  void see(String selector, String... words) {
    Checkout.eventually(selector)
        .untilAsserted(
            () ->
                assertThat(driver.findElement(By.cssSelector(selector)).getText()).contains(words));
  }

  /**
   * Checks that the page fits a laptop and a phone, and keeps pictures of both in {@code target}.
   */
  void picture(String name) throws IOException {
    for (int width : new int[] {390, 1280}) {
      resize(width, 800);
      Checkout.eventually(name + " to fit")
          .until(
              () ->
                  driver
                      .executeScript("return document.documentElement.scrollWidth")
                      .equals((long) width));
      resize(
          width, ((Number) driver.executeScript("return document.body.scrollHeight")).intValue());
      Files.write(
          Files.createDirectories(Path.of("target/pictures")).resolve(name + "-" + width + ".png"),
          driver.getScreenshotAs(OutputType.BYTES));
    }
    resize(1280, 800);
  }

  /** Script errors, and whatever the page's policy has blocked, but not the API's refusals. */
  List<String> complaints() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .filter(entry -> entry.getLevel().equals(Level.SEVERE))
        .map(LogEntry::getMessage)
        .filter(message -> !message.contains("Failed to load resource"))
        .toList();
  }

  @Override
  public void close() {
    driver.quit();
  }

  private static File program(String name) {
    return Splitter.on(File.pathSeparator)
        .splitToStream(System.getenv("PATH"))
        .map(folder -> new File(folder, name))
        .filter(File::canExecute)
        .findFirst()
        .orElseThrow(() -> new AssertionError("install the packages chromium and chromium-driver"));
  }
}
