// binarytrees: Trees of two-pointer nodes are built, counted and freed, while a large one stays alive.
// Size: the greatest depth.
#include <stdio.h>
#include <stdlib.h>

typedef struct Node {
    struct Node *left, *right;
} Node;

static Node *build(int depth)
{
    Node *node = malloc(sizeof *node);
    if (!node)
        exit(1);
    node->left = depth == 0 ? NULL : build(depth - 1);
    node->right = depth == 0 ? NULL : build(depth - 1);
    return node;
}

static int count(const Node *node)
{
    return node->left ? 1 + count(node->left) + count(node->right) : 1;
}

static void release(Node *node)
{
    if (node->left) {
        release(node->left);
        release(node->right);
    }
    free(node);
}

static int count_new_tree(int depth)
{
    Node *tree = build(depth);
    int nodes = count(tree);
    release(tree);
    return nodes;
}

int main(void)
{
    int n;
    if (scanf("%d", &n) != 1)
        return 1;
    int sum = count_new_tree(n + 1);
    Node *lasting = build(n);
    for (int depth = 4; depth <= n; depth += 4) {
        int total = 0;
        for (int i = 0; i < 1 << (n - depth + 2); i++)
            total += count_new_tree(depth);
        sum = (sum * 31 + total) & 0xffffff;
    }
    sum = (sum * 31 + count(lasting)) & 0xffffff;
    release(lasting);
    printf("%d\n", sum);
    return 0;
}
