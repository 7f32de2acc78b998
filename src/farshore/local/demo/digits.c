// Softmax regression on 8x8 digits: one device's part in a federated round.
//
// Reads the global model from MODEL_DATA and its own rows from /data, and prints its update as JSON.
// Build with: python -m ziglang cc -target wasm32-wasi -Os -s digits.c -o digits.wasm
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PIXELS = 64, CLASSES = 10, MOST_ROWS = 4096 };

static float w[CLASSES][PIXELS], b[CLASSES];
static float images[MOST_ROWS][PIXELS];
static int labels[MOST_ROWS], rows;

static const char *env(const char *name, const char *fallback) {
    const char *value = getenv(name);
    return value ? value : fallback;
}

// Reads the `count` numbers that follow a key in flat or nested JSON. Without the key, reads none.
static void read_numbers(const char *json, const char *quoted_key, float *into, int count) {
    char *at = strstr(json, quoted_key);
    for (int i = 0; at && i < count; i++) {
        at += strcspn(at, "-0123456789");
        into[i] = strtod(at, &at);
    }
}

static void read_rows(const char *path) {
    FILE *file = fopen(path, "r");
    int value;
    for (int n = 0; file && rows < MOST_ROWS && fscanf(file, "%d,", &value) == 1; n++) {
        int column = n % (PIXELS + 1);
        if (column < PIXELS) images[rows][column] = value / 16.0f;
        else labels[rows++] = abs(value) % CLASSES;
    }
    if (!rows) {
        fprintf(stderr, "no rows in %s; start the agent with --data\n", path);
        exit(1);
    }
}

// Fills in each class's probability, and returns the likeliest.
static int predict(const float *image, float *probability) {
    int best = 0;
    for (int c = 0; c < CLASSES; c++) {
        probability[c] = b[c];
        for (int p = 0; p < PIXELS; p++) probability[c] += w[c][p] * image[p];
        if (probability[c] > probability[best]) best = c;
    }
    float top = probability[best], total = 0;
    for (int c = 0; c < CLASSES; c++) total += probability[c] = expf(probability[c] - top);
    for (int c = 0; c < CLASSES; c++) probability[c] /= total;
    return best;
}

static void train_epoch(float rate, int batch) {
    static int order[MOST_ROWS];
    for (int i = 0; i < rows; i++) {
        int j = rand() % (i + 1);
        order[i] = order[j];
        order[j] = i;
    }
    for (int start = 0; start < rows; start += batch) {
        static float errors[MOST_ROWS][CLASSES];
        int size = start + batch < rows ? batch : rows - start;
        for (int i = 0; i < size; i++) {
            predict(images[order[start + i]], errors[i]);
            errors[i][labels[order[start + i]]] -= 1;
        }
        for (int i = 0; i < size; i++)
            for (int c = 0; c < CLASSES; c++) {
                float step = rate * errors[i][c] / size;
                b[c] -= step;
                for (int p = 0; p < PIXELS; p++) w[c][p] -= step * images[order[start + i]][p];
            }
    }
}

static void print_metrics(void) {
    double loss = 0;
    int right = 0;
    for (int i = 0; i < rows; i++) {
        float probability[CLASSES];
        right += predict(images[i], probability) == labels[i];
        loss -= log(fmax(probability[labels[i]], 1e-30));
    }
    printf("\"num_samples\":%d,\"metrics\":{\"loss\":%.9g,\"accuracy\":%.9g}", rows, loss / rows,
           (double)right / rows);
}

static void print_list(const float *values, int count) {
    for (int i = 0; i < count; i++) printf("%c%.9g", i ? ',' : '[', values[i]);
    printf("]");
}

int main(void) {
    int evaluating = !strcmp(env("FL_PHASE", "train"), "evaluate");
    read_numbers(env("MODEL_DATA", ""), "\"w\"", &w[0][0], CLASSES * PIXELS);
    read_numbers(env("MODEL_DATA", ""), "\"b\"", b, CLASSES);
    read_rows(evaluating ? "/data/test.csv" : "/data/train.csv");

    printf("{");
    if (!evaluating) {
        float rate = 0.5f, epochs = 1, batch = 32;
        read_numbers(env("HYPERPARAMS", ""), "\"lr\"", &rate, 1);
        read_numbers(env("HYPERPARAMS", ""), "\"epochs\"", &epochs, 1);
        read_numbers(env("HYPERPARAMS", ""), "\"batch_size\"", &batch, 1);
        srand(atoi(env("FL_ROUND", "1")));  // So that a round that is run again gives the same.
        for (int epoch = 0; epoch < epochs; epoch++) train_epoch(rate, fmaxf(batch, 1));

        printf("\"update\":{\"w\":");
        for (int c = 0; c < CLASSES; c++) {
            putchar(c ? ',' : '[');
            print_list(w[c], PIXELS);
        }
        printf("],\"b\":");
        print_list(b, CLASSES);
        printf("},");
    }
    print_metrics();
    printf("}\n");
}
