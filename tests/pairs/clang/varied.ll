; ModuleID = '-'
source_filename = "-"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@table_DAYS = internal unnamed_addr constant [12 x i32] [i32 31, i32 28, i32 31, i32 30, i32 31, i32 30, i32 31, i32 31, i32 30, i32 31, i32 30, i32 31], align 16
@.str = private unnamed_addr constant [17 x i8] c"assertion failed\00", align 1
@.str.1 = private unnamed_addr constant [1 x i8] zeroinitializer, align 1
@.str.2 = private unnamed_addr constant [14 x i8] c"out of memory\00", align 1
@stdout = external local_unnamed_addr global ptr, align 8
@stderr = external local_unnamed_addr global ptr, align 8
@.str.3 = private unnamed_addr constant [13 x i8] c"error: %s%s\0A\00", align 1

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(none) uwtable
define dso_local noundef double @fn_square(double noundef %0) local_unnamed_addr #0 {
  %2 = fmul double %0, %0
  ret double %2
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local i64 @fn_row_sum(i64 noundef %0, ptr noalias nocapture noundef readonly %1) local_unnamed_addr #1 {
  %3 = icmp sgt i64 %0, 0
  br i1 %3, label %4, label %24

4:                                                ; preds = %2
  %5 = and i64 %0, 7
  %6 = icmp ult i64 %0, 8
  br i1 %6, label %9, label %7

7:                                                ; preds = %4
  %8 = and i64 %0, 9223372036854775800
  br label %26

9:                                                ; preds = %26, %4
  %10 = phi i64 [ poison, %4 ], [ %60, %26 ]
  %11 = phi i64 [ 0, %4 ], [ %61, %26 ]
  %12 = phi i64 [ 0, %4 ], [ %60, %26 ]
  %13 = icmp eq i64 %5, 0
  br i1 %13, label %24, label %14

14:                                               ; preds = %9, %14
  %15 = phi i64 [ %21, %14 ], [ %11, %9 ]
  %16 = phi i64 [ %20, %14 ], [ %12, %9 ]
  %17 = phi i64 [ %22, %14 ], [ 0, %9 ]
  %18 = getelementptr inbounds i64, ptr %1, i64 %15
  %19 = load i64, ptr %18, align 8, !tbaa !4
  %20 = add i64 %19, %16
  %21 = add nuw nsw i64 %15, 1
  %22 = add i64 %17, 1
  %23 = icmp eq i64 %22, %5
  br i1 %23, label %24, label %14, !llvm.loop !8

24:                                               ; preds = %9, %14, %2
  %25 = phi i64 [ 0, %2 ], [ %10, %9 ], [ %20, %14 ]
  ret i64 %25

26:                                               ; preds = %26, %7
  %27 = phi i64 [ 0, %7 ], [ %61, %26 ]
  %28 = phi i64 [ 0, %7 ], [ %60, %26 ]
  %29 = phi i64 [ 0, %7 ], [ %62, %26 ]
  %30 = getelementptr inbounds i64, ptr %1, i64 %27
  %31 = load i64, ptr %30, align 8, !tbaa !4
  %32 = add i64 %31, %28
  %33 = or disjoint i64 %27, 1
  %34 = getelementptr inbounds i64, ptr %1, i64 %33
  %35 = load i64, ptr %34, align 8, !tbaa !4
  %36 = add i64 %35, %32
  %37 = or disjoint i64 %27, 2
  %38 = getelementptr inbounds i64, ptr %1, i64 %37
  %39 = load i64, ptr %38, align 8, !tbaa !4
  %40 = add i64 %39, %36
  %41 = or disjoint i64 %27, 3
  %42 = getelementptr inbounds i64, ptr %1, i64 %41
  %43 = load i64, ptr %42, align 8, !tbaa !4
  %44 = add i64 %43, %40
  %45 = or disjoint i64 %27, 4
  %46 = getelementptr inbounds i64, ptr %1, i64 %45
  %47 = load i64, ptr %46, align 8, !tbaa !4
  %48 = add i64 %47, %44
  %49 = or disjoint i64 %27, 5
  %50 = getelementptr inbounds i64, ptr %1, i64 %49
  %51 = load i64, ptr %50, align 8, !tbaa !4
  %52 = add i64 %51, %48
  %53 = or disjoint i64 %27, 6
  %54 = getelementptr inbounds i64, ptr %1, i64 %53
  %55 = load i64, ptr %54, align 8, !tbaa !4
  %56 = add i64 %55, %52
  %57 = or disjoint i64 %27, 7
  %58 = getelementptr inbounds i64, ptr %1, i64 %57
  %59 = load i64, ptr %58, align 8, !tbaa !4
  %60 = add i64 %59, %56
  %61 = add nuw nsw i64 %27, 8
  %62 = add i64 %29, 8
  %63 = icmp eq i64 %62, %8
  br i1 %63, label %9, label %26, !llvm.loop !10
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(i64 immarg, ptr nocapture) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(i64 immarg, ptr nocapture) #2

; Function Attrs: nofree norecurse nosync nounwind memory(none) uwtable
define dso_local i32 @fn_day_of_year(i64 noundef %0, i32 noundef %1) local_unnamed_addr #3 {
  %3 = add i64 %0, -1
  %4 = icmp sgt i64 %3, 0
  br i1 %4, label %5, label %26

5:                                                ; preds = %2
  %6 = add i64 %0, -2
  %7 = and i64 %3, 3
  %8 = icmp ult i64 %6, 3
  br i1 %8, label %11, label %9

9:                                                ; preds = %5
  %10 = and i64 %3, 9223372036854775804
  br label %28

11:                                               ; preds = %28, %5
  %12 = phi i32 [ poison, %5 ], [ %46, %28 ]
  %13 = phi i64 [ 0, %5 ], [ %47, %28 ]
  %14 = phi i32 [ %1, %5 ], [ %46, %28 ]
  %15 = icmp eq i64 %7, 0
  br i1 %15, label %26, label %16

16:                                               ; preds = %11, %16
  %17 = phi i64 [ %23, %16 ], [ %13, %11 ]
  %18 = phi i32 [ %22, %16 ], [ %14, %11 ]
  %19 = phi i64 [ %24, %16 ], [ 0, %11 ]
  %20 = getelementptr inbounds [12 x i32], ptr @table_DAYS, i64 0, i64 %17
  %21 = load i32, ptr %20, align 4, !tbaa !12
  %22 = add i32 %21, %18
  %23 = add nuw nsw i64 %17, 1
  %24 = add i64 %19, 1
  %25 = icmp eq i64 %24, %7
  br i1 %25, label %26, label %16, !llvm.loop !14

26:                                               ; preds = %11, %16, %2
  %27 = phi i32 [ %1, %2 ], [ %12, %11 ], [ %22, %16 ]
  ret i32 %27

28:                                               ; preds = %28, %9
  %29 = phi i64 [ 0, %9 ], [ %47, %28 ]
  %30 = phi i32 [ %1, %9 ], [ %46, %28 ]
  %31 = phi i64 [ 0, %9 ], [ %48, %28 ]
  %32 = getelementptr inbounds [12 x i32], ptr @table_DAYS, i64 0, i64 %29
  %33 = load i32, ptr %32, align 16, !tbaa !12
  %34 = add i32 %33, %30
  %35 = or disjoint i64 %29, 1
  %36 = getelementptr inbounds [12 x i32], ptr @table_DAYS, i64 0, i64 %35
  %37 = load i32, ptr %36, align 4, !tbaa !12
  %38 = add i32 %37, %34
  %39 = or disjoint i64 %29, 2
  %40 = getelementptr inbounds [12 x i32], ptr @table_DAYS, i64 0, i64 %39
  %41 = load i32, ptr %40, align 8, !tbaa !12
  %42 = add i32 %41, %38
  %43 = or disjoint i64 %29, 3
  %44 = getelementptr inbounds [12 x i32], ptr @table_DAYS, i64 0, i64 %43
  %45 = load i32, ptr %44, align 4, !tbaa !12
  %46 = add i32 %45, %42
  %47 = add nuw nsw i64 %29, 4
  %48 = add i64 %31, 4
  %49 = icmp eq i64 %48, %10
  br i1 %49, label %11, label %28, !llvm.loop !15
}

; Function Attrs: nofree nounwind memory(write, argmem: readwrite) uwtable
define dso_local double @fn_norm(i64 noundef %0, ptr noalias nocapture noundef readonly %1) local_unnamed_addr #4 {
  %3 = icmp sgt i64 %0, 0
  br i1 %3, label %4, label %25

4:                                                ; preds = %2
  %5 = and i64 %0, 3
  %6 = icmp ult i64 %0, 4
  br i1 %6, label %9, label %7

7:                                                ; preds = %4
  %8 = and i64 %0, 9223372036854775804
  br label %28

9:                                                ; preds = %28, %4
  %10 = phi double [ poison, %4 ], [ %50, %28 ]
  %11 = phi i64 [ 0, %4 ], [ %51, %28 ]
  %12 = phi double [ 0.000000e+00, %4 ], [ %50, %28 ]
  %13 = icmp eq i64 %5, 0
  br i1 %13, label %25, label %14

14:                                               ; preds = %9, %14
  %15 = phi i64 [ %22, %14 ], [ %11, %9 ]
  %16 = phi double [ %21, %14 ], [ %12, %9 ]
  %17 = phi i64 [ %23, %14 ], [ 0, %9 ]
  %18 = getelementptr inbounds double, ptr %1, i64 %15
  %19 = load double, ptr %18, align 8, !tbaa !16
  %20 = fmul double %19, %19
  %21 = fadd double %16, %20
  %22 = add nuw nsw i64 %15, 1
  %23 = add i64 %17, 1
  %24 = icmp eq i64 %23, %5
  br i1 %24, label %25, label %14, !llvm.loop !18

25:                                               ; preds = %9, %14, %2
  %26 = phi double [ 0.000000e+00, %2 ], [ %10, %9 ], [ %21, %14 ]
  %27 = tail call double @sqrt(double noundef %26) #18
  ret double %27

28:                                               ; preds = %28, %7
  %29 = phi i64 [ 0, %7 ], [ %51, %28 ]
  %30 = phi double [ 0.000000e+00, %7 ], [ %50, %28 ]
  %31 = phi i64 [ 0, %7 ], [ %52, %28 ]
  %32 = getelementptr inbounds double, ptr %1, i64 %29
  %33 = load double, ptr %32, align 8, !tbaa !16
  %34 = fmul double %33, %33
  %35 = fadd double %30, %34
  %36 = or disjoint i64 %29, 1
  %37 = getelementptr inbounds double, ptr %1, i64 %36
  %38 = load double, ptr %37, align 8, !tbaa !16
  %39 = fmul double %38, %38
  %40 = fadd double %35, %39
  %41 = or disjoint i64 %29, 2
  %42 = getelementptr inbounds double, ptr %1, i64 %41
  %43 = load double, ptr %42, align 8, !tbaa !16
  %44 = fmul double %43, %43
  %45 = fadd double %40, %44
  %46 = or disjoint i64 %29, 3
  %47 = getelementptr inbounds double, ptr %1, i64 %46
  %48 = load double, ptr %47, align 8, !tbaa !16
  %49 = fmul double %48, %48
  %50 = fadd double %45, %49
  %51 = add nuw nsw i64 %29, 4
  %52 = add i64 %31, 4
  %53 = icmp eq i64 %52, %8
  br i1 %53, label %9, label %28, !llvm.loop !19
}

; Function Attrs: mustprogress nofree nounwind willreturn memory(write)
declare double @sqrt(double noundef) local_unnamed_addr #5

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local noundef i64 @fn_best_row(i64 noundef %0, i64 noundef %1, ptr noalias nocapture noundef readonly %2) local_unnamed_addr #1 {
  %4 = icmp sgt i64 %0, 0
  br i1 %4, label %5, label %11

5:                                                ; preds = %3
  %6 = icmp sgt i64 %1, 0
  %7 = and i64 %1, 7
  %8 = icmp ult i64 %1, 8
  %9 = and i64 %1, 9223372036854775800
  %10 = icmp eq i64 %7, 0
  br label %13

11:                                               ; preds = %71, %3
  %12 = phi i64 [ -9223372036854775808, %3 ], [ %73, %71 ]
  ret i64 %12

13:                                               ; preds = %5, %71
  %14 = phi i64 [ 0, %5 ], [ %74, %71 ]
  %15 = phi i64 [ -9223372036854775808, %5 ], [ %73, %71 ]
  %16 = mul nsw i64 %14, %1
  %17 = getelementptr inbounds i64, ptr %2, i64 %16
  br i1 %6, label %18, label %71

18:                                               ; preds = %13
  br i1 %8, label %57, label %19

19:                                               ; preds = %18, %19
  %20 = phi i64 [ %54, %19 ], [ 0, %18 ]
  %21 = phi i64 [ %53, %19 ], [ 0, %18 ]
  %22 = phi i64 [ %55, %19 ], [ 0, %18 ]
  %23 = getelementptr inbounds i64, ptr %17, i64 %20
  %24 = load i64, ptr %23, align 8, !tbaa !4, !alias.scope !20
  %25 = add i64 %24, %21
  %26 = or disjoint i64 %20, 1
  %27 = getelementptr inbounds i64, ptr %17, i64 %26
  %28 = load i64, ptr %27, align 8, !tbaa !4, !alias.scope !20
  %29 = add i64 %28, %25
  %30 = or disjoint i64 %20, 2
  %31 = getelementptr inbounds i64, ptr %17, i64 %30
  %32 = load i64, ptr %31, align 8, !tbaa !4, !alias.scope !20
  %33 = add i64 %32, %29
  %34 = or disjoint i64 %20, 3
  %35 = getelementptr inbounds i64, ptr %17, i64 %34
  %36 = load i64, ptr %35, align 8, !tbaa !4, !alias.scope !20
  %37 = add i64 %36, %33
  %38 = or disjoint i64 %20, 4
  %39 = getelementptr inbounds i64, ptr %17, i64 %38
  %40 = load i64, ptr %39, align 8, !tbaa !4, !alias.scope !20
  %41 = add i64 %40, %37
  %42 = or disjoint i64 %20, 5
  %43 = getelementptr inbounds i64, ptr %17, i64 %42
  %44 = load i64, ptr %43, align 8, !tbaa !4, !alias.scope !20
  %45 = add i64 %44, %41
  %46 = or disjoint i64 %20, 6
  %47 = getelementptr inbounds i64, ptr %17, i64 %46
  %48 = load i64, ptr %47, align 8, !tbaa !4, !alias.scope !20
  %49 = add i64 %48, %45
  %50 = or disjoint i64 %20, 7
  %51 = getelementptr inbounds i64, ptr %17, i64 %50
  %52 = load i64, ptr %51, align 8, !tbaa !4, !alias.scope !20
  %53 = add i64 %52, %49
  %54 = add nuw nsw i64 %20, 8
  %55 = add i64 %22, 8
  %56 = icmp eq i64 %55, %9
  br i1 %56, label %57, label %19, !llvm.loop !10

57:                                               ; preds = %19, %18
  %58 = phi i64 [ poison, %18 ], [ %53, %19 ]
  %59 = phi i64 [ 0, %18 ], [ %54, %19 ]
  %60 = phi i64 [ 0, %18 ], [ %53, %19 ]
  br i1 %10, label %71, label %61

61:                                               ; preds = %57, %61
  %62 = phi i64 [ %68, %61 ], [ %59, %57 ]
  %63 = phi i64 [ %67, %61 ], [ %60, %57 ]
  %64 = phi i64 [ %69, %61 ], [ 0, %57 ]
  %65 = getelementptr inbounds i64, ptr %17, i64 %62
  %66 = load i64, ptr %65, align 8, !tbaa !4, !alias.scope !20
  %67 = add i64 %66, %63
  %68 = add nuw nsw i64 %62, 1
  %69 = add i64 %64, 1
  %70 = icmp eq i64 %69, %7
  br i1 %70, label %71, label %61, !llvm.loop !23

71:                                               ; preds = %57, %61, %13
  %72 = phi i64 [ 0, %13 ], [ %58, %57 ], [ %67, %61 ]
  %73 = tail call noundef i64 @llvm.smax.i64(i64 %15, i64 %72)
  %74 = add nuw nsw i64 %14, 1
  %75 = icmp eq i64 %74, %0
  br i1 %75, label %11, label %13, !llvm.loop !24
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local void @fn_bubble_sort(i64 noundef %0, ptr noalias nocapture noundef %1) local_unnamed_addr #6 {
  %3 = icmp sgt i64 %0, 0
  br i1 %3, label %4, label %19

4:                                                ; preds = %2
  %5 = add nsw i64 %0, -2
  %6 = getelementptr i8, ptr %1, i64 8
  br label %7

7:                                                ; preds = %4, %30
  %8 = phi i64 [ %31, %30 ], [ 0, %4 ]
  %9 = xor i64 %8, -1
  %10 = add nsw i64 %9, %0
  %11 = sub nsw i64 %8, %0
  %12 = icmp slt i64 %11, -1
  br i1 %12, label %13, label %30

13:                                               ; preds = %7
  %14 = load i64, ptr %1, align 8, !tbaa !4
  %15 = and i64 %10, 1
  %16 = icmp eq i64 %5, %8
  br i1 %16, label %20, label %17

17:                                               ; preds = %13
  %18 = and i64 %10, -2
  br label %33

19:                                               ; preds = %30, %2
  ret void

20:                                               ; preds = %51, %13
  %21 = phi i64 [ %14, %13 ], [ %52, %51 ]
  %22 = phi i64 [ 0, %13 ], [ %45, %51 ]
  %23 = icmp eq i64 %15, 0
  br i1 %23, label %30, label %24

24:                                               ; preds = %20
  %25 = getelementptr i64, ptr %6, i64 %22
  %26 = load i64, ptr %25, align 8, !tbaa !4
  %27 = icmp sgt i64 %21, %26
  br i1 %27, label %28, label %30

28:                                               ; preds = %24
  %29 = getelementptr inbounds i64, ptr %1, i64 %22
  store i64 %26, ptr %29, align 8, !tbaa !4
  store i64 %21, ptr %25, align 8, !tbaa !4
  br label %30

30:                                               ; preds = %20, %28, %24, %7
  %31 = add nuw nsw i64 %8, 1
  %32 = icmp eq i64 %31, %0
  br i1 %32, label %19, label %7, !llvm.loop !25

33:                                               ; preds = %51, %17
  %34 = phi i64 [ %14, %17 ], [ %52, %51 ]
  %35 = phi i64 [ 0, %17 ], [ %45, %51 ]
  %36 = phi i64 [ 0, %17 ], [ %53, %51 ]
  %37 = or disjoint i64 %35, 1
  %38 = getelementptr inbounds i64, ptr %1, i64 %37
  %39 = load i64, ptr %38, align 8, !tbaa !4
  %40 = icmp sgt i64 %34, %39
  br i1 %40, label %41, label %43

41:                                               ; preds = %33
  %42 = getelementptr inbounds i64, ptr %1, i64 %35
  store i64 %39, ptr %42, align 8, !tbaa !4
  store i64 %34, ptr %38, align 8, !tbaa !4
  br label %43

43:                                               ; preds = %33, %41
  %44 = phi i64 [ %39, %33 ], [ %34, %41 ]
  %45 = add nuw nsw i64 %35, 2
  %46 = getelementptr inbounds i64, ptr %1, i64 %45
  %47 = load i64, ptr %46, align 8, !tbaa !4
  %48 = icmp sgt i64 %44, %47
  br i1 %48, label %49, label %51

49:                                               ; preds = %43
  %50 = getelementptr inbounds i64, ptr %1, i64 %37
  store i64 %47, ptr %50, align 8, !tbaa !4
  store i64 %44, ptr %46, align 8, !tbaa !4
  br label %51

51:                                               ; preds = %49, %43
  %52 = phi i64 [ %47, %43 ], [ %44, %49 ]
  %53 = add i64 %36, 2
  %54 = icmp eq i64 %53, %18
  br i1 %54, label %20, label %33, !llvm.loop !26
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local void @fn_merge(i64 noundef %0, i64 noundef %1, ptr noalias nocapture noundef writeonly %2, ptr noalias nocapture noundef readonly %3, ptr noalias nocapture noundef readonly %4) local_unnamed_addr #6 {
  %6 = add nsw i64 %1, %0
  %7 = icmp sgt i64 %6, 0
  br i1 %7, label %9, label %8

8:                                                ; preds = %36, %5
  ret void

9:                                                ; preds = %5, %36
  %10 = phi i64 [ %39, %36 ], [ 0, %5 ]
  %11 = phi i64 [ %38, %36 ], [ 0, %5 ]
  %12 = phi i64 [ %37, %36 ], [ 0, %5 ]
  %13 = icmp slt i64 %11, %1
  br i1 %13, label %17, label %14

14:                                               ; preds = %9
  %15 = getelementptr inbounds i32, ptr %3, i64 %12
  %16 = load i32, ptr %15, align 4, !tbaa !12
  br label %28

17:                                               ; preds = %9
  %18 = icmp slt i64 %12, %0
  br i1 %18, label %22, label %19

19:                                               ; preds = %17
  %20 = getelementptr inbounds i32, ptr %4, i64 %11
  %21 = load i32, ptr %20, align 4, !tbaa !12
  br label %32

22:                                               ; preds = %17
  %23 = getelementptr inbounds i32, ptr %3, i64 %12
  %24 = load i32, ptr %23, align 4, !tbaa !12
  %25 = getelementptr inbounds i32, ptr %4, i64 %11
  %26 = load i32, ptr %25, align 4, !tbaa !12
  %27 = icmp sgt i32 %24, %26
  br i1 %27, label %32, label %28

28:                                               ; preds = %14, %22
  %29 = phi i32 [ %16, %14 ], [ %24, %22 ]
  %30 = getelementptr inbounds i32, ptr %2, i64 %10
  store i32 %29, ptr %30, align 4, !tbaa !12
  %31 = add i64 %12, 1
  br label %36

32:                                               ; preds = %19, %22
  %33 = phi i32 [ %21, %19 ], [ %26, %22 ]
  %34 = getelementptr inbounds i32, ptr %2, i64 %10
  store i32 %33, ptr %34, align 4, !tbaa !12
  %35 = add nsw i64 %11, 1
  br label %36

36:                                               ; preds = %28, %32
  %37 = phi i64 [ %31, %28 ], [ %12, %32 ]
  %38 = phi i64 [ %11, %28 ], [ %35, %32 ]
  %39 = add nuw nsw i64 %10, 1
  %40 = icmp eq i64 %39, %6
  br i1 %40, label %8, label %9, !llvm.loop !27
}

; Function Attrs: nounwind uwtable
define dso_local i64 @fn_count_primes(i64 noundef %0) local_unnamed_addr #7 {
  %2 = add i64 %0, 1
  %3 = icmp ult i64 %2, 281474976710657
  br i1 %3, label %4, label %8

4:                                                ; preds = %1
  %5 = tail call i64 @llvm.umax.i64(i64 %2, i64 1)
  %6 = tail call noalias ptr @calloc(i64 noundef %5, i64 noundef 1) #19
  %7 = icmp eq ptr %6, null
  br i1 %7, label %8, label %9

8:                                                ; preds = %4, %1
  tail call fastcc void @fail(ptr noundef nonnull @.str.2) #20
  unreachable

9:                                                ; preds = %4
  %10 = icmp sgt i64 %0, 1
  br i1 %10, label %11, label %33

11:                                               ; preds = %9
  %12 = add nsw i64 %0, -2
  br label %13

13:                                               ; preds = %11, %29
  %14 = phi i64 [ 0, %11 ], [ %30, %29 ]
  %15 = phi i64 [ 0, %11 ], [ %31, %29 ]
  %16 = add i64 %15, 2
  %17 = getelementptr inbounds i8, ptr %6, i64 %16
  %18 = load i8, ptr %17, align 1, !tbaa !28, !range !30, !noundef !31
  %19 = trunc nuw i8 %18 to i1
  br i1 %19, label %29, label %20

20:                                               ; preds = %13
  %21 = add i64 %14, 1
  %22 = shl i64 %16, 1
  %23 = icmp sgt i64 %22, %0
  br i1 %23, label %29, label %24

24:                                               ; preds = %20, %24
  %25 = phi i64 [ %27, %24 ], [ %22, %20 ]
  %26 = getelementptr inbounds i8, ptr %6, i64 %25
  store i8 1, ptr %26, align 1, !tbaa !28
  %27 = add i64 %25, %16
  %28 = icmp sgt i64 %27, %0
  br i1 %28, label %29, label %24, !llvm.loop !32

29:                                               ; preds = %24, %20, %13
  %30 = phi i64 [ %14, %13 ], [ %21, %20 ], [ %21, %24 ]
  %31 = add nuw i64 %15, 1
  %32 = icmp eq i64 %15, %12
  br i1 %32, label %33, label %13, !llvm.loop !33

33:                                               ; preds = %29, %9
  %34 = phi i64 [ 0, %9 ], [ %30, %29 ]
  tail call void @free(ptr noundef nonnull %6) #18
  ret i64 %34
}

; Function Attrs: mustprogress nounwind willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite)
declare void @free(ptr allocptr nocapture noundef) local_unnamed_addr #8

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local i64 @fn_distinct_bytes(i64 noundef %0, ptr noalias nocapture noundef readonly %1) local_unnamed_addr #1 {
  %3 = alloca [256 x i8], align 16
  call void @llvm.lifetime.start.p0(i64 256, ptr nonnull %3) #18
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 16 dereferenceable(256) %3, i8 0, i64 256, i1 false)
  %4 = icmp sgt i64 %0, 0
  br i1 %4, label %5, label %24

5:                                                ; preds = %2
  %6 = and i64 %0, 1
  %7 = icmp eq i64 %0, 1
  br i1 %7, label %10, label %8

8:                                                ; preds = %5
  %9 = and i64 %0, 9223372036854775806
  br label %26

10:                                               ; preds = %49, %5
  %11 = phi i64 [ poison, %5 ], [ %50, %49 ]
  %12 = phi i64 [ 0, %5 ], [ %51, %49 ]
  %13 = phi i64 [ 0, %5 ], [ %50, %49 ]
  %14 = icmp eq i64 %6, 0
  br i1 %14, label %24, label %15

15:                                               ; preds = %10
  %16 = getelementptr inbounds i8, ptr %1, i64 %12
  %17 = load i8, ptr %16, align 1, !tbaa !34
  %18 = zext i8 %17 to i64
  %19 = getelementptr inbounds [256 x i8], ptr %3, i64 0, i64 %18
  %20 = load i8, ptr %19, align 1, !tbaa !28, !range !30, !noundef !31
  %21 = trunc nuw i8 %20 to i1
  br i1 %21, label %24, label %22

22:                                               ; preds = %15
  store i8 1, ptr %19, align 1, !tbaa !28
  %23 = add i64 %13, 1
  br label %24

24:                                               ; preds = %10, %22, %15, %2
  %25 = phi i64 [ 0, %2 ], [ %11, %10 ], [ %13, %15 ], [ %23, %22 ]
  call void @llvm.lifetime.end.p0(i64 256, ptr nonnull %3) #18
  ret i64 %25

26:                                               ; preds = %49, %8
  %27 = phi i64 [ 0, %8 ], [ %51, %49 ]
  %28 = phi i64 [ 0, %8 ], [ %50, %49 ]
  %29 = phi i64 [ 0, %8 ], [ %52, %49 ]
  %30 = getelementptr inbounds i8, ptr %1, i64 %27
  %31 = load i8, ptr %30, align 1, !tbaa !34
  %32 = zext i8 %31 to i64
  %33 = getelementptr inbounds [256 x i8], ptr %3, i64 0, i64 %32
  %34 = load i8, ptr %33, align 1, !tbaa !28, !range !30, !noundef !31
  %35 = trunc nuw i8 %34 to i1
  br i1 %35, label %38, label %36

36:                                               ; preds = %26
  store i8 1, ptr %33, align 1, !tbaa !28
  %37 = add i64 %28, 1
  br label %38

38:                                               ; preds = %26, %36
  %39 = phi i64 [ %28, %26 ], [ %37, %36 ]
  %40 = or disjoint i64 %27, 1
  %41 = getelementptr inbounds i8, ptr %1, i64 %40
  %42 = load i8, ptr %41, align 1, !tbaa !34
  %43 = zext i8 %42 to i64
  %44 = getelementptr inbounds [256 x i8], ptr %3, i64 0, i64 %43
  %45 = load i8, ptr %44, align 1, !tbaa !28, !range !30, !noundef !31
  %46 = trunc nuw i8 %45 to i1
  br i1 %46, label %49, label %47

47:                                               ; preds = %38
  store i8 1, ptr %44, align 1, !tbaa !28
  %48 = add i64 %39, 1
  br label %49

49:                                               ; preds = %47, %38
  %50 = phi i64 [ %39, %38 ], [ %48, %47 ]
  %51 = add nuw nsw i64 %27, 2
  %52 = add i64 %29, 2
  %53 = icmp eq i64 %52, %9
  br i1 %53, label %10, label %26, !llvm.loop !35
}

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr nocapture writeonly, i8, i64, i1 immarg) #9

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local i64 @fn_parse(i64 noundef %0, ptr noalias nocapture noundef readonly %1) local_unnamed_addr #1 {
  %3 = icmp sgt i64 %0, 0
  br i1 %3, label %4, label %17

4:                                                ; preds = %2, %11
  %5 = phi i64 [ %14, %11 ], [ 0, %2 ]
  %6 = phi i64 [ %15, %11 ], [ 0, %2 ]
  %7 = getelementptr inbounds i8, ptr %1, i64 %6
  %8 = load i8, ptr %7, align 1, !tbaa !34
  %9 = add i8 %8, -48
  %10 = icmp ult i8 %9, 10
  br i1 %10, label %11, label %17

11:                                               ; preds = %4
  %12 = mul i64 %5, 10
  %13 = zext nneg i8 %9 to i64
  %14 = add i64 %12, %13
  %15 = add nuw nsw i64 %6, 1
  %16 = icmp eq i64 %15, %0
  br i1 %16, label %17, label %4, !llvm.loop !36

17:                                               ; preds = %11, %4, %2
  %18 = phi i64 [ 0, %2 ], [ %5, %4 ], [ %14, %11 ]
  ret i64 %18
}

; Function Attrs: nounwind uwtable
define dso_local double @fn_min_max_gap(i64 noundef %0, ptr noalias nocapture noundef readonly %1) local_unnamed_addr #7 {
  %3 = icmp sgt i64 %0, 0
  br i1 %3, label %5, label %4

4:                                                ; preds = %2
  tail call fastcc void @fail(ptr noundef nonnull @.str) #20
  unreachable

5:                                                ; preds = %2
  %6 = load double, ptr %1, align 8, !tbaa !16
  %7 = icmp eq i64 %0, 1
  br i1 %7, label %29, label %8

8:                                                ; preds = %5
  %9 = add nsw i64 %0, -1
  %10 = and i64 %9, 1
  %11 = icmp eq i64 %0, 2
  br i1 %11, label %15, label %12

12:                                               ; preds = %8
  %13 = and i64 %9, -2
  %14 = getelementptr inbounds i8, ptr %1, i64 8
  br label %33

15:                                               ; preds = %33, %8
  %16 = phi double [ poison, %8 ], [ %47, %33 ]
  %17 = phi double [ poison, %8 ], [ %49, %33 ]
  %18 = phi i64 [ 1, %8 ], [ %50, %33 ]
  %19 = phi double [ %6, %8 ], [ %49, %33 ]
  %20 = phi double [ %6, %8 ], [ %47, %33 ]
  %21 = icmp eq i64 %10, 0
  br i1 %21, label %29, label %22

22:                                               ; preds = %15
  %23 = getelementptr inbounds double, ptr %1, i64 %18
  %24 = load double, ptr %23, align 8, !tbaa !16
  %25 = fcmp olt double %24, %20
  %26 = select i1 %25, double %24, double %20
  %27 = fcmp ogt double %24, %19
  %28 = select i1 %27, double %24, double %19
  br label %29

29:                                               ; preds = %22, %15, %5
  %30 = phi double [ %6, %5 ], [ %16, %15 ], [ %26, %22 ]
  %31 = phi double [ %6, %5 ], [ %17, %15 ], [ %28, %22 ]
  %32 = fsub double %31, %30
  ret double %32

33:                                               ; preds = %33, %12
  %34 = phi i64 [ 1, %12 ], [ %50, %33 ]
  %35 = phi double [ %6, %12 ], [ %49, %33 ]
  %36 = phi double [ %6, %12 ], [ %47, %33 ]
  %37 = phi i64 [ 0, %12 ], [ %51, %33 ]
  %38 = getelementptr inbounds double, ptr %1, i64 %34
  %39 = load double, ptr %38, align 8, !tbaa !16
  %40 = fcmp olt double %39, %36
  %41 = select i1 %40, double %39, double %36
  %42 = fcmp ogt double %39, %35
  %43 = select i1 %42, double %39, double %35
  %44 = getelementptr inbounds double, ptr %14, i64 %34
  %45 = load double, ptr %44, align 8, !tbaa !16
  %46 = fcmp olt double %45, %41
  %47 = select i1 %46, double %45, double %41
  %48 = fcmp ogt double %45, %43
  %49 = select i1 %48, double %45, double %43
  %50 = add nuw nsw i64 %34, 2
  %51 = add i64 %37, 2
  %52 = icmp eq i64 %51, %13
  br i1 %52, label %15, label %33, !llvm.loop !37
}

; Function Attrs: noreturn nounwind uwtable
define internal fastcc void @fail(ptr noundef %0) unnamed_addr #10 {
  %2 = load ptr, ptr @stdout, align 8, !tbaa !38
  %3 = tail call i32 @fflush(ptr noundef %2)
  %4 = load ptr, ptr @stderr, align 8, !tbaa !38
  %5 = tail call i32 (ptr, ptr, ...) @fprintf(ptr noundef %4, ptr noundef nonnull @.str.3, ptr noundef %0, ptr noundef nonnull @.str.1) #21
  tail call void @exit(i32 noundef 70) #22
  unreachable
}

; Function Attrs: nofree norecurse nosync nounwind memory(none) uwtable
define dso_local i64 @fn_log_two(i64 noundef %0) local_unnamed_addr #3 {
  %2 = icmp ugt i64 %0, 1
  br i1 %2, label %3, label %9

3:                                                ; preds = %1, %3
  %4 = phi i64 [ %7, %3 ], [ 0, %1 ]
  %5 = phi i64 [ %6, %3 ], [ %0, %1 ]
  %6 = lshr i64 %5, 1
  %7 = add nuw nsw i64 %4, 1
  %8 = icmp ugt i64 %5, 3
  br i1 %8, label %3, label %9, !llvm.loop !40

9:                                                ; preds = %3, %1
  %10 = phi i64 [ 0, %1 ], [ %7, %3 ]
  ret i64 %10
}

; Function Attrs: nofree norecurse nosync nounwind memory(none) uwtable
define dso_local i32 @fn_xorshift(i32 noundef %0, i64 noundef %1) local_unnamed_addr #3 {
  %3 = icmp sgt i64 %1, 0
  br i1 %3, label %4, label %20

4:                                                ; preds = %2
  %5 = and i64 %1, 1
  %6 = icmp eq i64 %1, 1
  br i1 %6, label %9, label %7

7:                                                ; preds = %4
  %8 = and i64 %1, 9223372036854775806
  br label %22

9:                                                ; preds = %22, %4
  %10 = phi i32 [ poison, %4 ], [ %36, %22 ]
  %11 = phi i32 [ %0, %4 ], [ %36, %22 ]
  %12 = icmp eq i64 %5, 0
  br i1 %12, label %20, label %13

13:                                               ; preds = %9
  %14 = shl i32 %11, 13
  %15 = xor i32 %14, %11
  %16 = lshr i32 %15, 17
  %17 = xor i32 %16, %15
  %18 = shl i32 %17, 5
  %19 = xor i32 %18, %17
  br label %20

20:                                               ; preds = %13, %9, %2
  %21 = phi i32 [ %0, %2 ], [ %10, %9 ], [ %19, %13 ]
  ret i32 %21

22:                                               ; preds = %22, %7
  %23 = phi i32 [ %0, %7 ], [ %36, %22 ]
  %24 = phi i64 [ 0, %7 ], [ %37, %22 ]
  %25 = shl i32 %23, 13
  %26 = xor i32 %25, %23
  %27 = lshr i32 %26, 17
  %28 = xor i32 %27, %26
  %29 = shl i32 %28, 5
  %30 = xor i32 %29, %28
  %31 = shl i32 %30, 13
  %32 = xor i32 %31, %30
  %33 = lshr i32 %32, 17
  %34 = xor i32 %33, %32
  %35 = shl i32 %34, 5
  %36 = xor i32 %35, %34
  %37 = add i64 %24, 2
  %38 = icmp eq i64 %37, %8
  br i1 %38, label %9, label %22, !llvm.loop !41
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local i32 @fn_adler(i64 noundef %0, ptr noalias nocapture noundef readonly %1) local_unnamed_addr #1 {
  %3 = icmp sgt i64 %0, 0
  br i1 %3, label %4, label %29

4:                                                ; preds = %2
  %5 = and i64 %0, 1
  %6 = icmp eq i64 %0, 1
  br i1 %6, label %9, label %7

7:                                                ; preds = %4
  %8 = and i64 %0, 9223372036854775806
  br label %31

9:                                                ; preds = %31, %4
  %10 = phi i32 [ poison, %4 ], [ %48, %31 ]
  %11 = phi i32 [ poison, %4 ], [ %50, %31 ]
  %12 = phi i64 [ 0, %4 ], [ %51, %31 ]
  %13 = phi i32 [ 0, %4 ], [ %50, %31 ]
  %14 = phi i32 [ 1, %4 ], [ %48, %31 ]
  %15 = icmp eq i64 %5, 0
  br i1 %15, label %24, label %16

16:                                               ; preds = %9
  %17 = getelementptr inbounds i8, ptr %1, i64 %12
  %18 = load i8, ptr %17, align 1, !tbaa !34
  %19 = zext i8 %18 to i32
  %20 = add nuw nsw i32 %14, %19
  %21 = urem i32 %20, 65521
  %22 = add nuw nsw i32 %21, %13
  %23 = urem i32 %22, 65521
  br label %24

24:                                               ; preds = %9, %16
  %25 = phi i32 [ %10, %9 ], [ %21, %16 ]
  %26 = phi i32 [ %11, %9 ], [ %23, %16 ]
  %27 = shl nuw i32 %26, 16
  %28 = or disjoint i32 %27, %25
  br label %29

29:                                               ; preds = %24, %2
  %30 = phi i32 [ 1, %2 ], [ %28, %24 ]
  ret i32 %30

31:                                               ; preds = %31, %7
  %32 = phi i64 [ 0, %7 ], [ %51, %31 ]
  %33 = phi i32 [ 0, %7 ], [ %50, %31 ]
  %34 = phi i32 [ 1, %7 ], [ %48, %31 ]
  %35 = phi i64 [ 0, %7 ], [ %52, %31 ]
  %36 = getelementptr inbounds i8, ptr %1, i64 %32
  %37 = load i8, ptr %36, align 1, !tbaa !34
  %38 = zext i8 %37 to i32
  %39 = add nuw nsw i32 %34, %38
  %40 = urem i32 %39, 65521
  %41 = add nuw nsw i32 %40, %33
  %42 = urem i32 %41, 65521
  %43 = or disjoint i64 %32, 1
  %44 = getelementptr inbounds i8, ptr %1, i64 %43
  %45 = load i8, ptr %44, align 1, !tbaa !34
  %46 = zext i8 %45 to i32
  %47 = add nuw nsw i32 %40, %46
  %48 = urem i32 %47, 65521
  %49 = add nuw nsw i32 %48, %42
  %50 = urem i32 %49, 65521
  %51 = add nuw nsw i64 %32, 2
  %52 = add i64 %35, 2
  %53 = icmp eq i64 %52, %8
  br i1 %53, label %9, label %31, !llvm.loop !42
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local void @fn_convolve(i64 noundef %0, ptr noalias nocapture noundef writeonly %1, ptr noalias nocapture noundef readonly %2, ptr noalias nocapture noundef readonly %3) local_unnamed_addr #6 {
  %5 = icmp sgt i64 %0, 0
  br i1 %5, label %6, label %63

6:                                                ; preds = %4
  %7 = load float, ptr %3, align 4, !tbaa !43
  %8 = getelementptr inbounds i8, ptr %3, i64 4
  %9 = load float, ptr %8, align 4, !tbaa !43
  %10 = getelementptr inbounds i8, ptr %3, i64 8
  %11 = load float, ptr %10, align 4, !tbaa !43
  %12 = and i64 %0, 1
  %13 = icmp eq i64 %0, 1
  br i1 %13, label %46, label %14

14:                                               ; preds = %6
  %15 = and i64 %0, 9223372036854775806
  %16 = getelementptr inbounds i8, ptr %2, i64 8
  br label %17

17:                                               ; preds = %17, %14
  %18 = phi i64 [ 0, %14 ], [ %43, %17 ]
  %19 = phi i64 [ 0, %14 ], [ %44, %17 ]
  %20 = getelementptr inbounds float, ptr %2, i64 %18
  %21 = load float, ptr %20, align 4, !tbaa !43
  %22 = fmul float %7, %21
  %23 = fadd float %22, 0.000000e+00
  %24 = getelementptr inbounds i8, ptr %20, i64 4
  %25 = load float, ptr %24, align 4, !tbaa !43
  %26 = fmul float %9, %25
  %27 = fadd float %23, %26
  %28 = getelementptr inbounds i8, ptr %20, i64 8
  %29 = load float, ptr %28, align 4, !tbaa !43
  %30 = fmul float %11, %29
  %31 = fadd float %27, %30
  %32 = getelementptr inbounds float, ptr %1, i64 %18
  store float %31, ptr %32, align 4, !tbaa !43
  %33 = or disjoint i64 %18, 1
  %34 = fmul float %7, %25
  %35 = fadd float %34, 0.000000e+00
  %36 = fmul float %9, %29
  %37 = fadd float %35, %36
  %38 = getelementptr inbounds float, ptr %16, i64 %33
  %39 = load float, ptr %38, align 4, !tbaa !43
  %40 = fmul float %11, %39
  %41 = fadd float %37, %40
  %42 = getelementptr inbounds float, ptr %1, i64 %33
  store float %41, ptr %42, align 4, !tbaa !43
  %43 = add nuw nsw i64 %18, 2
  %44 = add i64 %19, 2
  %45 = icmp eq i64 %44, %15
  br i1 %45, label %46, label %17, !llvm.loop !45

46:                                               ; preds = %17, %6
  %47 = phi i64 [ 0, %6 ], [ %43, %17 ]
  %48 = icmp eq i64 %12, 0
  br i1 %48, label %63, label %49

49:                                               ; preds = %46
  %50 = getelementptr inbounds float, ptr %2, i64 %47
  %51 = load float, ptr %50, align 4, !tbaa !43
  %52 = fmul float %7, %51
  %53 = fadd float %52, 0.000000e+00
  %54 = getelementptr inbounds i8, ptr %50, i64 4
  %55 = load float, ptr %54, align 4, !tbaa !43
  %56 = fmul float %9, %55
  %57 = fadd float %53, %56
  %58 = getelementptr inbounds i8, ptr %50, i64 8
  %59 = load float, ptr %58, align 4, !tbaa !43
  %60 = fmul float %11, %59
  %61 = fadd float %57, %60
  %62 = getelementptr inbounds float, ptr %1, i64 %47
  store float %61, ptr %62, align 4, !tbaa !43
  br label %63

63:                                               ; preds = %49, %46, %4
  ret void
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: write) uwtable
define dso_local void @fn_identity(i64 noundef %0, ptr noalias nocapture noundef writeonly %1) local_unnamed_addr #11 {
  %3 = icmp sgt i64 %0, 0
  br i1 %3, label %4, label %13

4:                                                ; preds = %2
  %5 = and i64 %0, 1
  %6 = icmp eq i64 %0, 1
  %7 = and i64 %0, 9223372036854775806
  %8 = icmp eq i64 %5, 0
  br label %9

9:                                                ; preds = %4, %20
  %10 = phi i64 [ %21, %20 ], [ 0, %4 ]
  %11 = mul nuw nsw i64 %10, %0
  %12 = getelementptr inbounds double, ptr %1, i64 %11
  br i1 %6, label %14, label %23

13:                                               ; preds = %20, %2
  ret void

14:                                               ; preds = %23, %9
  %15 = phi i64 [ 0, %9 ], [ %33, %23 ]
  br i1 %8, label %20, label %16

16:                                               ; preds = %14
  %17 = icmp eq i64 %10, %15
  %18 = select i1 %17, double 1.000000e+00, double 0.000000e+00
  %19 = getelementptr inbounds double, ptr %12, i64 %15
  store double %18, ptr %19, align 8, !tbaa !16
  br label %20

20:                                               ; preds = %14, %16
  %21 = add nuw nsw i64 %10, 1
  %22 = icmp eq i64 %21, %0
  br i1 %22, label %13, label %9, !llvm.loop !46

23:                                               ; preds = %9, %23
  %24 = phi i64 [ %33, %23 ], [ 0, %9 ]
  %25 = phi i64 [ %34, %23 ], [ 0, %9 ]
  %26 = icmp eq i64 %10, %24
  %27 = select i1 %26, double 1.000000e+00, double 0.000000e+00
  %28 = getelementptr inbounds double, ptr %12, i64 %24
  store double %27, ptr %28, align 8, !tbaa !16
  %29 = or disjoint i64 %24, 1
  %30 = icmp eq i64 %10, %29
  %31 = select i1 %30, double 1.000000e+00, double 0.000000e+00
  %32 = getelementptr inbounds double, ptr %12, i64 %29
  store double %31, ptr %32, align 8, !tbaa !16
  %33 = add nuw nsw i64 %24, 2
  %34 = add i64 %25, 2
  %35 = icmp eq i64 %34, %7
  br i1 %35, label %14, label %23, !llvm.loop !47
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local void @fn_blur(i64 noundef %0, i64 noundef %1, ptr noalias nocapture noundef writeonly %2, ptr noalias nocapture noundef readonly %3) local_unnamed_addr #6 {
  %5 = add i64 %0, -1
  %6 = icmp sgt i64 %0, 2
  br i1 %6, label %7, label %29

7:                                                ; preds = %4
  %8 = icmp sgt i64 %1, 2
  %9 = and i64 %1, 1
  %10 = icmp eq i64 %1, 3
  %11 = and i64 %1, 9223372036854775806
  %12 = add nsw i64 %11, -4
  %13 = icmp eq i64 %9, 0
  br label %14

14:                                               ; preds = %7, %47
  %15 = phi i64 [ 1, %7 ], [ %48, %47 ]
  br i1 %8, label %18, label %16

16:                                               ; preds = %14
  %17 = add nuw nsw i64 %15, 1
  br label %47

18:                                               ; preds = %14
  %19 = add nsw i64 %15, -1
  %20 = mul nsw i64 %19, %1
  %21 = getelementptr inbounds float, ptr %3, i64 %20
  %22 = add nuw nsw i64 %15, 1
  %23 = mul nuw nsw i64 %22, %1
  %24 = getelementptr inbounds float, ptr %3, i64 %23
  %25 = mul nuw nsw i64 %15, %1
  %26 = getelementptr inbounds float, ptr %3, i64 %25
  %27 = getelementptr i8, ptr %26, i64 -4
  %28 = getelementptr inbounds float, ptr %2, i64 %25
  br i1 %10, label %30, label %50

29:                                               ; preds = %47, %4
  ret void

30:                                               ; preds = %50, %18
  %31 = phi i64 [ 1, %18 ], [ %75, %50 ]
  br i1 %13, label %47, label %32

32:                                               ; preds = %30
  %33 = getelementptr inbounds float, ptr %21, i64 %31
  %34 = load float, ptr %33, align 4, !tbaa !43
  %35 = getelementptr inbounds float, ptr %24, i64 %31
  %36 = load float, ptr %35, align 4, !tbaa !43
  %37 = fadd float %34, %36
  %38 = getelementptr float, ptr %27, i64 %31
  %39 = load float, ptr %38, align 4, !tbaa !43
  %40 = fadd float %37, %39
  %41 = getelementptr float, ptr %26, i64 %31
  %42 = getelementptr i8, ptr %41, i64 4
  %43 = load float, ptr %42, align 4, !tbaa !43
  %44 = fadd float %40, %43
  %45 = fmul float %44, 2.500000e-01
  %46 = getelementptr inbounds float, ptr %28, i64 %31
  store float %45, ptr %46, align 4, !tbaa !43
  br label %47

47:                                               ; preds = %32, %30, %16
  %48 = phi i64 [ %17, %16 ], [ %22, %30 ], [ %22, %32 ]
  %49 = icmp eq i64 %48, %5
  br i1 %49, label %29, label %14, !llvm.loop !48

50:                                               ; preds = %18, %50
  %51 = phi i64 [ %75, %50 ], [ 1, %18 ]
  %52 = phi i64 [ %81, %50 ], [ 0, %18 ]
  %53 = getelementptr inbounds float, ptr %21, i64 %51
  %54 = load float, ptr %53, align 4, !tbaa !43
  %55 = getelementptr inbounds float, ptr %24, i64 %51
  %56 = load float, ptr %55, align 4, !tbaa !43
  %57 = fadd float %54, %56
  %58 = getelementptr float, ptr %27, i64 %51
  %59 = load float, ptr %58, align 4, !tbaa !43
  %60 = fadd float %57, %59
  %61 = add nuw nsw i64 %51, 1
  %62 = getelementptr inbounds float, ptr %26, i64 %61
  %63 = load float, ptr %62, align 4, !tbaa !43
  %64 = fadd float %60, %63
  %65 = fmul float %64, 2.500000e-01
  %66 = getelementptr inbounds float, ptr %28, i64 %51
  store float %65, ptr %66, align 4, !tbaa !43
  %67 = getelementptr inbounds float, ptr %21, i64 %61
  %68 = load float, ptr %67, align 4, !tbaa !43
  %69 = getelementptr inbounds float, ptr %24, i64 %61
  %70 = load float, ptr %69, align 4, !tbaa !43
  %71 = fadd float %68, %70
  %72 = getelementptr float, ptr %26, i64 %51
  %73 = load float, ptr %72, align 4, !tbaa !43
  %74 = fadd float %71, %73
  %75 = add nuw nsw i64 %51, 2
  %76 = getelementptr inbounds float, ptr %26, i64 %75
  %77 = load float, ptr %76, align 4, !tbaa !43
  %78 = fadd float %74, %77
  %79 = fmul float %78, 2.500000e-01
  %80 = getelementptr inbounds float, ptr %28, i64 %61
  store float %79, ptr %80, align 4, !tbaa !43
  %81 = add i64 %52, 2
  %82 = icmp eq i64 %52, %12
  br i1 %82, label %30, label %50, !llvm.loop !49
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local i32 @fn_even_sum(i64 noundef %0, ptr noalias nocapture noundef readonly %1) local_unnamed_addr #1 {
  %3 = icmp sgt i64 %0, 0
  br i1 %3, label %4, label %27

4:                                                ; preds = %2
  %5 = add nsw i64 %0, -1
  %6 = lshr i64 %5, 1
  %7 = add nuw i64 %6, 1
  %8 = and i64 %7, 7
  %9 = icmp ult i64 %0, 15
  br i1 %9, label %12, label %10

10:                                               ; preds = %4
  %11 = and i64 %7, -8
  br label %29

12:                                               ; preds = %29, %4
  %13 = phi i32 [ poison, %4 ], [ %63, %29 ]
  %14 = phi i64 [ 0, %4 ], [ %64, %29 ]
  %15 = phi i32 [ 0, %4 ], [ %63, %29 ]
  %16 = icmp eq i64 %8, 0
  br i1 %16, label %27, label %17

17:                                               ; preds = %12, %17
  %18 = phi i64 [ %24, %17 ], [ %14, %12 ]
  %19 = phi i32 [ %23, %17 ], [ %15, %12 ]
  %20 = phi i64 [ %25, %17 ], [ 0, %12 ]
  %21 = getelementptr inbounds i32, ptr %1, i64 %18
  %22 = load i32, ptr %21, align 4, !tbaa !12
  %23 = add i32 %22, %19
  %24 = add nuw nsw i64 %18, 2
  %25 = add i64 %20, 1
  %26 = icmp eq i64 %25, %8
  br i1 %26, label %27, label %17, !llvm.loop !50

27:                                               ; preds = %12, %17, %2
  %28 = phi i32 [ 0, %2 ], [ %13, %12 ], [ %23, %17 ]
  ret i32 %28

29:                                               ; preds = %29, %10
  %30 = phi i64 [ 0, %10 ], [ %64, %29 ]
  %31 = phi i32 [ 0, %10 ], [ %63, %29 ]
  %32 = phi i64 [ 0, %10 ], [ %65, %29 ]
  %33 = getelementptr inbounds i32, ptr %1, i64 %30
  %34 = load i32, ptr %33, align 4, !tbaa !12
  %35 = add i32 %34, %31
  %36 = or disjoint i64 %30, 2
  %37 = getelementptr inbounds i32, ptr %1, i64 %36
  %38 = load i32, ptr %37, align 4, !tbaa !12
  %39 = add i32 %38, %35
  %40 = or disjoint i64 %30, 4
  %41 = getelementptr inbounds i32, ptr %1, i64 %40
  %42 = load i32, ptr %41, align 4, !tbaa !12
  %43 = add i32 %42, %39
  %44 = or disjoint i64 %30, 6
  %45 = getelementptr inbounds i32, ptr %1, i64 %44
  %46 = load i32, ptr %45, align 4, !tbaa !12
  %47 = add i32 %46, %43
  %48 = or disjoint i64 %30, 8
  %49 = getelementptr inbounds i32, ptr %1, i64 %48
  %50 = load i32, ptr %49, align 4, !tbaa !12
  %51 = add i32 %50, %47
  %52 = or disjoint i64 %30, 10
  %53 = getelementptr inbounds i32, ptr %1, i64 %52
  %54 = load i32, ptr %53, align 4, !tbaa !12
  %55 = add i32 %54, %51
  %56 = or disjoint i64 %30, 12
  %57 = getelementptr inbounds i32, ptr %1, i64 %56
  %58 = load i32, ptr %57, align 4, !tbaa !12
  %59 = add i32 %58, %55
  %60 = or disjoint i64 %30, 14
  %61 = getelementptr inbounds i32, ptr %1, i64 %60
  %62 = load i32, ptr %61, align 4, !tbaa !12
  %63 = add i32 %62, %59
  %64 = add nuw nsw i64 %30, 16
  %65 = add i64 %32, 8
  %66 = icmp eq i64 %65, %11
  br i1 %66, label %12, label %29, !llvm.loop !51
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local void @fn_saturating_add(i64 noundef %0, ptr noalias nocapture noundef writeonly %1, ptr noalias nocapture noundef readonly %2, ptr noalias nocapture noundef readonly %3) local_unnamed_addr #6 {
  %5 = icmp sgt i64 %0, 0
  br i1 %5, label %6, label %25

6:                                                ; preds = %4
  %7 = and i64 %0, 1
  %8 = icmp eq i64 %0, 1
  br i1 %8, label %11, label %9

9:                                                ; preds = %6
  %10 = and i64 %0, 9223372036854775806
  br label %26

11:                                               ; preds = %26, %6
  %12 = phi i64 [ 0, %6 ], [ %50, %26 ]
  %13 = icmp eq i64 %7, 0
  br i1 %13, label %25, label %14

14:                                               ; preds = %11
  %15 = getelementptr inbounds i8, ptr %2, i64 %12
  %16 = load i8, ptr %15, align 1, !tbaa !34
  %17 = zext i8 %16 to i32
  %18 = getelementptr inbounds i8, ptr %3, i64 %12
  %19 = load i8, ptr %18, align 1, !tbaa !34
  %20 = zext i8 %19 to i32
  %21 = add nuw nsw i32 %20, %17
  %22 = tail call i32 @llvm.umin.i32(i32 %21, i32 255)
  %23 = trunc nuw i32 %22 to i8
  %24 = getelementptr inbounds i8, ptr %1, i64 %12
  store i8 %23, ptr %24, align 1, !tbaa !34
  br label %25

25:                                               ; preds = %14, %11, %4
  ret void

26:                                               ; preds = %26, %9
  %27 = phi i64 [ 0, %9 ], [ %50, %26 ]
  %28 = phi i64 [ 0, %9 ], [ %51, %26 ]
  %29 = getelementptr inbounds i8, ptr %2, i64 %27
  %30 = load i8, ptr %29, align 1, !tbaa !34
  %31 = zext i8 %30 to i32
  %32 = getelementptr inbounds i8, ptr %3, i64 %27
  %33 = load i8, ptr %32, align 1, !tbaa !34
  %34 = zext i8 %33 to i32
  %35 = add nuw nsw i32 %34, %31
  %36 = tail call i32 @llvm.umin.i32(i32 %35, i32 255)
  %37 = trunc nuw i32 %36 to i8
  %38 = getelementptr inbounds i8, ptr %1, i64 %27
  store i8 %37, ptr %38, align 1, !tbaa !34
  %39 = or disjoint i64 %27, 1
  %40 = getelementptr inbounds i8, ptr %2, i64 %39
  %41 = load i8, ptr %40, align 1, !tbaa !34
  %42 = zext i8 %41 to i32
  %43 = getelementptr inbounds i8, ptr %3, i64 %39
  %44 = load i8, ptr %43, align 1, !tbaa !34
  %45 = zext i8 %44 to i32
  %46 = add nuw nsw i32 %45, %42
  %47 = tail call i32 @llvm.umin.i32(i32 %46, i32 255)
  %48 = trunc nuw i32 %47 to i8
  %49 = getelementptr inbounds i8, ptr %1, i64 %39
  store i8 %48, ptr %49, align 1, !tbaa !34
  %50 = add nuw nsw i64 %27, 2
  %51 = add i64 %28, 2
  %52 = icmp eq i64 %51, %10
  br i1 %52, label %11, label %26, !llvm.loop !52
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local noundef i64 @fn_longest_run(i64 noundef %0, ptr noalias nocapture noundef readonly %1) local_unnamed_addr #1 {
  %3 = icmp sgt i64 %0, 0
  br i1 %3, label %4, label %29

4:                                                ; preds = %2
  %5 = icmp eq i64 %0, 1
  br i1 %5, label %29, label %6

6:                                                ; preds = %4
  %7 = add nsw i64 %0, -1
  %8 = and i64 %7, 1
  %9 = icmp eq i64 %0, 2
  br i1 %9, label %15, label %10

10:                                               ; preds = %6
  %11 = and i64 %7, -2
  %12 = getelementptr inbounds i8, ptr %1, i64 8
  br label %31

13:                                               ; preds = %31
  %14 = add i64 %48, 1
  br label %15

15:                                               ; preds = %13, %6
  %16 = phi i64 [ poison, %6 ], [ %49, %13 ]
  %17 = phi i64 [ 1, %6 ], [ %50, %13 ]
  %18 = phi i64 [ 2, %6 ], [ %14, %13 ]
  %19 = phi i64 [ 1, %6 ], [ %49, %13 ]
  %20 = icmp eq i64 %8, 0
  br i1 %20, label %29, label %21

21:                                               ; preds = %15
  %22 = getelementptr inbounds i64, ptr %1, i64 %17
  %23 = load i64, ptr %22, align 8, !tbaa !4
  %24 = getelementptr i8, ptr %22, i64 -8
  %25 = load i64, ptr %24, align 8, !tbaa !4
  %26 = icmp eq i64 %23, %25
  %27 = select i1 %26, i64 %18, i64 1
  %28 = tail call noundef i64 @llvm.smax.i64(i64 %19, i64 %27)
  br label %29

29:                                               ; preds = %21, %15, %4, %2
  %30 = phi i64 [ 0, %2 ], [ 1, %4 ], [ %16, %15 ], [ %28, %21 ]
  ret i64 %30

31:                                               ; preds = %31, %10
  %32 = phi i64 [ 1, %10 ], [ %50, %31 ]
  %33 = phi i64 [ 1, %10 ], [ %48, %31 ]
  %34 = phi i64 [ 1, %10 ], [ %49, %31 ]
  %35 = phi i64 [ 0, %10 ], [ %51, %31 ]
  %36 = getelementptr inbounds i64, ptr %1, i64 %32
  %37 = load i64, ptr %36, align 8, !tbaa !4
  %38 = getelementptr i8, ptr %36, i64 -8
  %39 = load i64, ptr %38, align 8, !tbaa !4
  %40 = icmp eq i64 %37, %39
  %41 = add i64 %33, 1
  %42 = select i1 %40, i64 %41, i64 1
  %43 = tail call noundef i64 @llvm.smax.i64(i64 %34, i64 %42)
  %44 = getelementptr inbounds i64, ptr %12, i64 %32
  %45 = load i64, ptr %44, align 8, !tbaa !4
  %46 = icmp eq i64 %45, %37
  %47 = add i64 %42, 1
  %48 = select i1 %46, i64 %47, i64 1
  %49 = tail call noundef i64 @llvm.smax.i64(i64 %43, i64 %48)
  %50 = add nuw nsw i64 %32, 2
  %51 = add i64 %35, 2
  %52 = icmp eq i64 %51, %11
  br i1 %52, label %13, label %31, !llvm.loop !53
}

; Function Attrs: nofree nosync nounwind memory(none) uwtable
define dso_local i64 @fn_fibonacci(i64 noundef %0) local_unnamed_addr #12 {
  %2 = icmp slt i64 %0, 2
  br i1 %2, label %11, label %3

3:                                                ; preds = %1, %3
  %4 = phi i64 [ %8, %3 ], [ %0, %1 ]
  %5 = phi i64 [ %9, %3 ], [ 0, %1 ]
  %6 = add nsw i64 %4, -1
  %7 = tail call i64 @fn_fibonacci(i64 noundef %6)
  %8 = add nsw i64 %4, -2
  %9 = add i64 %7, %5
  %10 = icmp ult i64 %4, 4
  br i1 %10, label %11, label %3

11:                                               ; preds = %3, %1
  %12 = phi i64 [ 0, %1 ], [ %9, %3 ]
  %13 = phi i64 [ %0, %1 ], [ %8, %3 ]
  %14 = add i64 %13, %12
  ret i64 %14
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(none) uwtable
define dso_local zeroext range(i8 65, 71) i8 @fn_grade(i32 noundef %0) local_unnamed_addr #0 {
  %2 = icmp sgt i32 %0, 89
  br i1 %2, label %8, label %3

3:                                                ; preds = %1
  %4 = icmp sgt i32 %0, 79
  br i1 %4, label %8, label %5

5:                                                ; preds = %3
  %6 = icmp sgt i32 %0, 69
  %7 = select i1 %6, i8 67, i8 70
  br label %8

8:                                                ; preds = %5, %3, %1
  %9 = phi i8 [ 65, %1 ], [ 66, %3 ], [ %7, %5 ]
  ret i8 %9
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(none) uwtable
define dso_local noundef zeroext i1 @fn_is_vowel(i8 noundef zeroext %0) local_unnamed_addr #0 {
  %2 = add i8 %0, -97
  %3 = tail call i8 @llvm.fshl.i8(i8 %2, i8 %2, i8 7)
  %4 = icmp ult i8 %3, 11
  %5 = zext nneg i8 %3 to i11
  %6 = lshr i11 -875, %5
  %7 = trunc i11 %6 to i1
  %8 = select i1 %4, i1 %7, i1 false
  ret i1 %8
}

; Function Attrs: nofree norecurse nosync nounwind memory(none) uwtable
define dso_local i32 @fn_mandelbrot(double noundef %0, double noundef %1, i32 noundef %2) local_unnamed_addr #3 {
  %4 = icmp sgt i32 %2, 0
  br i1 %4, label %5, label %21

5:                                                ; preds = %3, %13
  %6 = phi double [ %15, %13 ], [ 0.000000e+00, %3 ]
  %7 = phi i32 [ %19, %13 ], [ 0, %3 ]
  %8 = phi double [ %18, %13 ], [ 0.000000e+00, %3 ]
  %9 = fmul double %6, %6
  %10 = fmul double %8, %8
  %11 = fadd double %10, %9
  %12 = fcmp ugt double %11, 4.000000e+00
  br i1 %12, label %21, label %13

13:                                               ; preds = %5
  %14 = fsub double %9, %10
  %15 = fadd double %14, %0
  %16 = fmul double %6, 2.000000e+00
  %17 = fmul double %8, %16
  %18 = fadd double %17, %1
  %19 = add nuw nsw i32 %7, 1
  %20 = icmp eq i32 %19, %2
  br i1 %20, label %21, label %5, !llvm.loop !55

21:                                               ; preds = %5, %13, %3
  %22 = phi i32 [ 0, %3 ], [ %2, %13 ], [ %7, %5 ]
  ret i32 %22
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local void @fn_quantize(i64 noundef %0, ptr noalias nocapture noundef writeonly %1, ptr noalias nocapture noundef readonly %2) local_unnamed_addr #6 {
  %4 = icmp sgt i64 %0, 0
  br i1 %4, label %6, label %5

5:                                                ; preds = %18, %3
  ret void

6:                                                ; preds = %3, %18
  %7 = phi i64 [ %21, %18 ], [ 0, %3 ]
  %8 = getelementptr inbounds double, ptr %2, i64 %7
  %9 = load double, ptr %8, align 8, !tbaa !16
  %10 = fmul double %9, 3.276700e+04
  %11 = fcmp uno double %10, 0.000000e+00
  br i1 %11, label %18, label %12

12:                                               ; preds = %6
  %13 = fcmp ugt double %10, -3.276800e+04
  br i1 %13, label %14, label %18

14:                                               ; preds = %12
  %15 = fcmp oge double %10, 3.276700e+04
  %16 = select i1 %15, double 3.276700e+04, double %10
  %17 = fptosi double %16 to i16
  br label %18

18:                                               ; preds = %6, %12, %14
  %19 = phi i16 [ 0, %6 ], [ %17, %14 ], [ -32768, %12 ]
  %20 = getelementptr inbounds i16, ptr %1, i64 %7
  store i16 %19, ptr %20, align 2, !tbaa !56
  %21 = add nuw nsw i64 %7, 1
  %22 = icmp eq i64 %21, %0
  br i1 %22, label %5, label %6, !llvm.loop !58
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local void @fn_knapsack(i64 noundef %0, i64 noundef %1, ptr noalias nocapture noundef %2, ptr noalias nocapture noundef readonly %3, ptr noalias nocapture noundef readonly %4) local_unnamed_addr #6 {
  %6 = icmp sgt i64 %1, 0
  br i1 %6, label %7, label %9

7:                                                ; preds = %5
  %8 = add i64 %0, -1
  br label %10

9:                                                ; preds = %58, %5
  ret void

10:                                               ; preds = %7, %58
  %11 = phi i64 [ %59, %58 ], [ 0, %7 ]
  %12 = getelementptr inbounds i64, ptr %3, i64 %11
  %13 = load i64, ptr %12, align 8, !tbaa !4
  %14 = icmp slt i64 %13, %0
  br i1 %14, label %15, label %58

15:                                               ; preds = %10
  %16 = xor i64 %13, -1
  %17 = add i64 %16, %0
  %18 = getelementptr i64, ptr %2, i64 %13
  %19 = getelementptr inbounds i64, ptr %4, i64 %11
  %20 = load i64, ptr %19, align 8, !tbaa !4
  %21 = sub i64 %0, %13
  %22 = and i64 %21, 1
  %23 = icmp eq i64 %13, %8
  br i1 %23, label %47, label %24

24:                                               ; preds = %15
  %25 = and i64 %21, -2
  br label %26

26:                                               ; preds = %26, %24
  %27 = phi i64 [ 0, %24 ], [ %44, %26 ]
  %28 = phi i64 [ 0, %24 ], [ %45, %26 ]
  %29 = sub i64 %17, %27
  %30 = getelementptr i64, ptr %18, i64 %29
  %31 = load i64, ptr %30, align 8, !tbaa !4
  %32 = getelementptr inbounds i64, ptr %2, i64 %29
  %33 = load i64, ptr %32, align 8, !tbaa !4
  %34 = add i64 %20, %33
  %35 = tail call noundef i64 @llvm.smax.i64(i64 %31, i64 %34)
  store i64 %35, ptr %30, align 8, !tbaa !4
  %36 = xor i64 %27, -1
  %37 = add i64 %17, %36
  %38 = getelementptr i64, ptr %18, i64 %37
  %39 = load i64, ptr %38, align 8, !tbaa !4
  %40 = getelementptr inbounds i64, ptr %2, i64 %37
  %41 = load i64, ptr %40, align 8, !tbaa !4
  %42 = add i64 %20, %41
  %43 = tail call noundef i64 @llvm.smax.i64(i64 %39, i64 %42)
  store i64 %43, ptr %38, align 8, !tbaa !4
  %44 = add nuw i64 %27, 2
  %45 = add i64 %28, 2
  %46 = icmp eq i64 %45, %25
  br i1 %46, label %47, label %26, !llvm.loop !59

47:                                               ; preds = %26, %15
  %48 = phi i64 [ 0, %15 ], [ %44, %26 ]
  %49 = icmp eq i64 %22, 0
  br i1 %49, label %58, label %50

50:                                               ; preds = %47
  %51 = sub i64 %17, %48
  %52 = getelementptr i64, ptr %18, i64 %51
  %53 = load i64, ptr %52, align 8, !tbaa !4
  %54 = getelementptr inbounds i64, ptr %2, i64 %51
  %55 = load i64, ptr %54, align 8, !tbaa !4
  %56 = add i64 %20, %55
  %57 = tail call noundef i64 @llvm.smax.i64(i64 %53, i64 %56)
  store i64 %57, ptr %52, align 8, !tbaa !4
  br label %58

58:                                               ; preds = %50, %47, %10
  %59 = add nuw nsw i64 %11, 1
  %60 = icmp eq i64 %59, %1
  br i1 %60, label %9, label %10, !llvm.loop !60
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local noundef zeroext i1 @fn_same_text(i64 noundef %0, i64 noundef %1, ptr noalias nocapture noundef readonly %2, ptr noalias nocapture noundef readonly %3) local_unnamed_addr #1 {
  %5 = icmp eq i64 %0, %1
  br i1 %5, label %6, label %19

6:                                                ; preds = %4
  %7 = icmp slt i64 %0, 1
  br i1 %7, label %19, label %8

8:                                                ; preds = %8, %6
  %9 = phi i64 [ 0, %6 ], [ %16, %8 ]
  %10 = getelementptr inbounds i8, ptr %2, i64 %9
  %11 = load i8, ptr %10, align 1, !tbaa !34
  %12 = getelementptr inbounds i8, ptr %3, i64 %9
  %13 = load i8, ptr %12, align 1, !tbaa !34
  %14 = icmp eq i8 %11, %13
  %15 = xor i1 %14, true
  %16 = add nuw nsw i64 %9, 1
  %17 = icmp eq i64 %16, %0
  %18 = select i1 %15, i1 true, i1 %17
  br i1 %18, label %19, label %8, !llvm.loop !61

19:                                               ; preds = %8, %6, %4
  %20 = phi i1 [ false, %4 ], [ true, %6 ], [ %14, %8 ]
  ret i1 %20
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local i64 @fn_pairs_with_sum(i64 noundef %0, i32 noundef %1, ptr noalias nocapture noundef readonly %2) local_unnamed_addr #1 {
  %4 = icmp sgt i64 %0, 0
  br i1 %4, label %10, label %8

5:                                                ; preds = %18, %10
  %6 = phi i64 [ %12, %10 ], [ %26, %18 ]
  %7 = icmp eq i64 %13, %0
  br i1 %7, label %8, label %10, !llvm.loop !62

8:                                                ; preds = %5, %3
  %9 = phi i64 [ 0, %3 ], [ %6, %5 ]
  ret i64 %9

10:                                               ; preds = %3, %5
  %11 = phi i64 [ %13, %5 ], [ 0, %3 ]
  %12 = phi i64 [ %6, %5 ], [ 0, %3 ]
  %13 = add nuw nsw i64 %11, 1
  %14 = icmp slt i64 %13, %0
  br i1 %14, label %15, label %5

15:                                               ; preds = %10
  %16 = getelementptr inbounds i32, ptr %2, i64 %11
  %17 = load i32, ptr %16, align 4, !tbaa !12
  br label %18

18:                                               ; preds = %15, %18
  %19 = phi i64 [ %13, %15 ], [ %27, %18 ]
  %20 = phi i64 [ %12, %15 ], [ %26, %18 ]
  %21 = getelementptr inbounds i32, ptr %2, i64 %19
  %22 = load i32, ptr %21, align 4, !tbaa !12
  %23 = add i32 %22, %17
  %24 = icmp eq i32 %23, %1
  %25 = zext i1 %24 to i64
  %26 = add i64 %20, %25
  %27 = add nuw nsw i64 %19, 1
  %28 = icmp slt i64 %27, %0
  br i1 %28, label %18, label %5, !llvm.loop !63
}

; Function Attrs: nofree norecurse nosync nounwind memory(none) uwtable
define dso_local i32 @fn_reverse_bits(i32 noundef %0) local_unnamed_addr #3 {
  br label %3

2:                                                ; preds = %3
  ret i32 %19

3:                                                ; preds = %3, %1
  %4 = phi i64 [ 0, %1 ], [ %21, %3 ]
  %5 = phi i32 [ %0, %1 ], [ %20, %3 ]
  %6 = phi i32 [ 0, %1 ], [ %19, %3 ]
  %7 = shl i32 %6, 3
  %8 = shl i32 %5, 2
  %9 = and i32 %8, 4
  %10 = or disjoint i32 %7, %9
  %11 = and i32 %5, 2
  %12 = or disjoint i32 %11, %10
  %13 = lshr i32 %5, 2
  %14 = and i32 %13, 1
  %15 = or disjoint i32 %14, %12
  %16 = lshr i32 %5, 3
  %17 = shl i32 %15, 1
  %18 = and i32 %16, 1
  %19 = or disjoint i32 %18, %17
  %20 = lshr i32 %5, 4
  %21 = add nuw nsw i64 %4, 4
  %22 = icmp eq i64 %21, 32
  br i1 %22, label %2, label %3, !llvm.loop !64
}

; Function Attrs: nofree norecurse nosync nounwind memory(none) uwtable
define dso_local i64 @fn_isqrt(i64 noundef %0) local_unnamed_addr #3 {
  br label %2

2:                                                ; preds = %1, %2
  %3 = phi i64 [ 0, %1 ], [ %10, %2 ]
  %4 = phi i64 [ 4294967296, %1 ], [ %9, %2 ]
  %5 = add i64 %3, %4
  %6 = lshr i64 %5, 1
  %7 = mul i64 %6, %6
  %8 = icmp ugt i64 %7, %0
  %9 = select i1 %8, i64 %6, i64 %4
  %10 = select i1 %8, i64 %3, i64 %6
  %11 = sub i64 %9, %10
  %12 = icmp ugt i64 %11, 1
  br i1 %12, label %2, label %13, !llvm.loop !65

13:                                               ; preds = %2
  ret i64 %10
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local void @fn_normalize(i64 noundef %0, ptr noalias nocapture noundef %1) local_unnamed_addr #6 {
  %3 = icmp sgt i64 %0, 0
  br i1 %3, label %12, label %64

4:                                                ; preds = %27
  %5 = fcmp ogt double %28, 0.000000e+00
  %6 = and i1 %5, %3
  br i1 %6, label %7, label %64

7:                                                ; preds = %4
  %8 = and i64 %0, 3
  %9 = icmp ult i64 %0, 4
  br i1 %9, label %52, label %10

10:                                               ; preds = %7
  %11 = and i64 %0, 9223372036854775804
  br label %31

12:                                               ; preds = %2, %27
  %13 = phi i64 [ %29, %27 ], [ 0, %2 ]
  %14 = phi double [ %28, %27 ], [ 0.000000e+00, %2 ]
  %15 = getelementptr inbounds double, ptr %1, i64 %13
  %16 = load double, ptr %15, align 8, !tbaa !16
  %17 = tail call double @llvm.fabs.f64(double %16)
  %18 = fcmp ogt double %14, %17
  br i1 %18, label %27, label %19

19:                                               ; preds = %12
  %20 = fcmp ogt double %17, %14
  br i1 %20, label %27, label %21

21:                                               ; preds = %19
  %22 = fcmp oeq double %14, %17
  br i1 %22, label %23, label %27

23:                                               ; preds = %21
  %24 = bitcast double %14 to i64
  %25 = icmp slt i64 %24, 0
  %26 = select i1 %25, double %17, double %14
  br label %27

27:                                               ; preds = %12, %19, %21, %23
  %28 = phi double [ %26, %23 ], [ 0x7FF8000000000000, %21 ], [ %14, %12 ], [ %17, %19 ]
  %29 = add nuw nsw i64 %13, 1
  %30 = icmp eq i64 %29, %0
  br i1 %30, label %4, label %12, !llvm.loop !66

31:                                               ; preds = %31, %10
  %32 = phi i64 [ 0, %10 ], [ %49, %31 ]
  %33 = phi i64 [ 0, %10 ], [ %50, %31 ]
  %34 = getelementptr inbounds double, ptr %1, i64 %32
  %35 = load double, ptr %34, align 8, !tbaa !16
  %36 = fdiv double %35, %28
  store double %36, ptr %34, align 8, !tbaa !16
  %37 = or disjoint i64 %32, 1
  %38 = getelementptr inbounds double, ptr %1, i64 %37
  %39 = load double, ptr %38, align 8, !tbaa !16
  %40 = fdiv double %39, %28
  store double %40, ptr %38, align 8, !tbaa !16
  %41 = or disjoint i64 %32, 2
  %42 = getelementptr inbounds double, ptr %1, i64 %41
  %43 = load double, ptr %42, align 8, !tbaa !16
  %44 = fdiv double %43, %28
  store double %44, ptr %42, align 8, !tbaa !16
  %45 = or disjoint i64 %32, 3
  %46 = getelementptr inbounds double, ptr %1, i64 %45
  %47 = load double, ptr %46, align 8, !tbaa !16
  %48 = fdiv double %47, %28
  store double %48, ptr %46, align 8, !tbaa !16
  %49 = add nuw nsw i64 %32, 4
  %50 = add i64 %33, 4
  %51 = icmp eq i64 %50, %11
  br i1 %51, label %52, label %31, !llvm.loop !67

52:                                               ; preds = %31, %7
  %53 = phi i64 [ 0, %7 ], [ %49, %31 ]
  %54 = icmp eq i64 %8, 0
  br i1 %54, label %64, label %55

55:                                               ; preds = %52, %55
  %56 = phi i64 [ %61, %55 ], [ %53, %52 ]
  %57 = phi i64 [ %62, %55 ], [ 0, %52 ]
  %58 = getelementptr inbounds double, ptr %1, i64 %56
  %59 = load double, ptr %58, align 8, !tbaa !16
  %60 = fdiv double %59, %28
  store double %60, ptr %58, align 8, !tbaa !16
  %61 = add nuw nsw i64 %56, 1
  %62 = add i64 %57, 1
  %63 = icmp eq i64 %62, %8
  br i1 %63, label %64, label %55, !llvm.loop !68

64:                                               ; preds = %52, %55, %2, %4
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.fabs.f64(double) #13

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local i64 @fn_dedup(i64 noundef %0, ptr noalias nocapture noundef %1) local_unnamed_addr #6 {
  %3 = icmp eq i64 %0, 0
  br i1 %3, label %55, label %4

4:                                                ; preds = %2
  %5 = getelementptr i8, ptr %1, i64 -4
  %6 = icmp sgt i64 %0, 1
  br i1 %6, label %7, label %55

7:                                                ; preds = %4
  %8 = add nsw i64 %0, -1
  %9 = and i64 %8, 1
  %10 = icmp eq i64 %0, 2
  br i1 %10, label %41, label %11

11:                                               ; preds = %7
  %12 = and i64 %8, -2
  %13 = getelementptr inbounds i8, ptr %1, i64 4
  br label %14

14:                                               ; preds = %36, %11
  %15 = phi i64 [ 1, %11 ], [ %38, %36 ]
  %16 = phi i64 [ 1, %11 ], [ %37, %36 ]
  %17 = phi i64 [ 0, %11 ], [ %39, %36 ]
  %18 = getelementptr inbounds i32, ptr %1, i64 %15
  %19 = load i32, ptr %18, align 4, !tbaa !12
  %20 = getelementptr i32, ptr %5, i64 %16
  %21 = load i32, ptr %20, align 4, !tbaa !12
  %22 = icmp eq i32 %19, %21
  br i1 %22, label %26, label %23

23:                                               ; preds = %14
  %24 = getelementptr inbounds i32, ptr %1, i64 %16
  store i32 %19, ptr %24, align 4, !tbaa !12
  %25 = add i64 %16, 1
  br label %26

26:                                               ; preds = %14, %23
  %27 = phi i64 [ %25, %23 ], [ %16, %14 ]
  %28 = getelementptr inbounds i32, ptr %13, i64 %15
  %29 = load i32, ptr %28, align 4, !tbaa !12
  %30 = getelementptr i32, ptr %5, i64 %27
  %31 = load i32, ptr %30, align 4, !tbaa !12
  %32 = icmp eq i32 %29, %31
  br i1 %32, label %36, label %33

33:                                               ; preds = %26
  %34 = getelementptr inbounds i32, ptr %1, i64 %27
  store i32 %29, ptr %34, align 4, !tbaa !12
  %35 = add i64 %27, 1
  br label %36

36:                                               ; preds = %33, %26
  %37 = phi i64 [ %35, %33 ], [ %27, %26 ]
  %38 = add nuw nsw i64 %15, 2
  %39 = add i64 %17, 2
  %40 = icmp eq i64 %39, %12
  br i1 %40, label %41, label %14, !llvm.loop !69

41:                                               ; preds = %36, %7
  %42 = phi i64 [ poison, %7 ], [ %37, %36 ]
  %43 = phi i64 [ 1, %7 ], [ %38, %36 ]
  %44 = phi i64 [ 1, %7 ], [ %37, %36 ]
  %45 = icmp eq i64 %9, 0
  br i1 %45, label %55, label %46

46:                                               ; preds = %41
  %47 = getelementptr inbounds i32, ptr %1, i64 %43
  %48 = load i32, ptr %47, align 4, !tbaa !12
  %49 = getelementptr i32, ptr %5, i64 %44
  %50 = load i32, ptr %49, align 4, !tbaa !12
  %51 = icmp eq i32 %48, %50
  br i1 %51, label %55, label %52

52:                                               ; preds = %46
  %53 = getelementptr inbounds i32, ptr %1, i64 %44
  store i32 %48, ptr %53, align 4, !tbaa !12
  %54 = add i64 %44, 1
  br label %55

55:                                               ; preds = %41, %52, %46, %4, %2
  %56 = phi i64 [ 0, %2 ], [ 1, %4 ], [ %42, %41 ], [ %54, %52 ], [ %44, %46 ]
  ret i64 %56
}

; Function Attrs: mustprogress nofree nounwind willreturn allockind("alloc,zeroed") allocsize(0,1) memory(inaccessiblemem: readwrite)
declare noalias noundef ptr @calloc(i64 noundef, i64 noundef) local_unnamed_addr #14

; Function Attrs: nofree nounwind
declare noundef i32 @fflush(ptr nocapture noundef) local_unnamed_addr #15

; Function Attrs: nofree nounwind
declare noundef i32 @fprintf(ptr nocapture noundef, ptr nocapture noundef readonly, ...) local_unnamed_addr #15

; Function Attrs: noreturn nounwind
declare void @exit(i32 noundef) local_unnamed_addr #16

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.smax.i64(i64, i64) #17

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.umax.i64(i64, i64) #17

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i8 @llvm.fshl.i8(i8, i8, i8) #17

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.umin.i32(i32, i32) #17

attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nofree norecurse nosync nounwind memory(argmem: read) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #3 = { nofree norecurse nosync nounwind memory(none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { nofree nounwind memory(write, argmem: readwrite) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { mustprogress nofree nounwind willreturn memory(write) "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #7 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #8 = { mustprogress nounwind willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite) "alloc-family"="malloc" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #9 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #10 = { noreturn nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #11 = { nofree norecurse nosync nounwind memory(argmem: write) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #12 = { nofree nosync nounwind memory(none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #13 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #14 = { mustprogress nofree nounwind willreturn allockind("alloc,zeroed") allocsize(0,1) memory(inaccessiblemem: readwrite) "alloc-family"="malloc" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #15 = { nofree nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #16 = { noreturn nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #17 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #18 = { nounwind }
attributes #19 = { nounwind allocsize(0,1) }
attributes #20 = { noreturn }
attributes #21 = { cold nounwind }
attributes #22 = { noreturn nounwind }

!llvm.module.flags = !{!0, !1, !2, !3}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = !{!5, !5, i64 0}
!5 = !{!"long", !6, i64 0}
!6 = !{!"omnipotent char", !7, i64 0}
!7 = !{!"Simple C/C++ TBAA"}
!8 = distinct !{!8, !9}
!9 = !{!"llvm.loop.unroll.disable"}
!10 = distinct !{!10, !11}
!11 = !{!"llvm.loop.mustprogress"}
!12 = !{!13, !13, i64 0}
!13 = !{!"int", !6, i64 0}
!14 = distinct !{!14, !9}
!15 = distinct !{!15, !11}
!16 = !{!17, !17, i64 0}
!17 = !{!"double", !6, i64 0}
!18 = distinct !{!18, !9}
!19 = distinct !{!19, !11}
!20 = !{!21}
!21 = distinct !{!21, !22, !"fn_row_sum: argument 0"}
!22 = distinct !{!22, !"fn_row_sum"}
!23 = distinct !{!23, !9}
!24 = distinct !{!24, !11}
!25 = distinct !{!25, !11}
!26 = distinct !{!26, !11}
!27 = distinct !{!27, !11}
!28 = !{!29, !29, i64 0}
!29 = !{!"_Bool", !6, i64 0}
!30 = !{i8 0, i8 2}
!31 = !{}
!32 = distinct !{!32, !11}
!33 = distinct !{!33, !11}
!34 = !{!6, !6, i64 0}
!35 = distinct !{!35, !11}
!36 = distinct !{!36, !11}
!37 = distinct !{!37, !11}
!38 = !{!39, !39, i64 0}
!39 = !{!"any pointer", !6, i64 0}
!40 = distinct !{!40, !11}
!41 = distinct !{!41, !11}
!42 = distinct !{!42, !11}
!43 = !{!44, !44, i64 0}
!44 = !{!"float", !6, i64 0}
!45 = distinct !{!45, !11}
!46 = distinct !{!46, !11}
!47 = distinct !{!47, !11}
!48 = distinct !{!48, !11}
!49 = distinct !{!49, !11}
!50 = distinct !{!50, !9}
!51 = distinct !{!51, !11}
!52 = distinct !{!52, !11}
!53 = distinct !{!53, !11, !54}
!54 = !{!"llvm.loop.peeled.count", i32 1}
!55 = distinct !{!55, !11}
!56 = !{!57, !57, i64 0}
!57 = !{!"short", !6, i64 0}
!58 = distinct !{!58, !11}
!59 = distinct !{!59, !11}
!60 = distinct !{!60, !11}
!61 = distinct !{!61, !11}
!62 = distinct !{!62, !11}
!63 = distinct !{!63, !11}
!64 = distinct !{!64, !11}
!65 = distinct !{!65, !11}
!66 = distinct !{!66, !11}
!67 = distinct !{!67, !11}
!68 = distinct !{!68, !9}
!69 = distinct !{!69, !11}
